package stackexchange

import (
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/importer"
)

// The values of PostTypeId that are imported.
const (
	questionType = "1"
	answerType   = "2"
)

// row is one <row> of a table. A damaged one has no attributes.
type row struct {
	line       int
	attributes []xml.Attr
	damage     error
}

// text returns an attribute as it is, or "" if the row lacks it.
func (r row) text(name string) string {
	for _, attribute := range r.attributes {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

// get returns an attribute without the space around it.
func (r row) get(name string) string { return strings.TrimSpace(r.text(name)) }

// label names the row by its id if that is a number, and else by its line.
func (r row) label() string {
	if _, err := strconv.ParseInt(r.get("Id"), 10, 64); err == nil {
		return r.get("Id")
	}
	return "line " + strconv.Itoa(r.line)
}

// time is nil if the row lacks the attribute. Dumps are in UTC, and do not say so.
func (r row) time(name string) (*timestamppb.Timestamp, error) {
	return importer.Time(name, r.get(name))
}

// require names the first of these attributes that the row lacks.
func (r row) require(names ...string) error {
	for _, name := range names {
		if r.get(name) == "" {
			return fmt.Errorf("has no %s", name)
		}
	}
	return nil
}
