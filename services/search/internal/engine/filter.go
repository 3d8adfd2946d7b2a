package engine

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/apierr"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

// filter is a WHERE clause over documents. Every value in it is a parameter.
type filter struct {
	conditions []string
	args       []any
}

// visibleIn admits all that the caller may see.
func visibleIn(s scope) filter {
	var f filter
	f.require("index_id = %s", s.indexID)
	f.require("(category_id IS NULL OR category_id = ANY(%s))", s.caller.CategoryIDs())
	return f
}

func (f *filter) require(condition string, value any) {
	f.conditions = append(f.conditions, fmt.Sprintf(condition, f.bind(value)))
}

func (f *filter) bind(value any) (placeholder string) {
	f.args = append(f.args, value)
	return "$" + strconv.Itoa(len(f.args))
}

// narrowedBy admits what the caller may see and asked for.
func narrowedBy(s scope, filters *searchv1.SearchFilters) (filter, error) {
	f := visibleIn(s)
	if types := filters.GetSourceTypes(); len(types) > 0 {
		f.require("source_type = ANY(%s)", types)
	}
	if filters.GetSolvedOnly() {
		f.require("solved = %s", true)
	}
	if text := strings.TrimSpace(filters.GetSince()); text != "" {
		since, err := parseSince(text)
		if err != nil {
			return f, err
		}
		f.require("created_at >= %s", since)
	}
	if slug := filters.GetCategory(); slug != "" {
		id, err := s.caller.CategoryID(slug)
		if err != nil {
			return f, err
		}
		f.require("category_id = %s", id)
	}
	return f, nil
}

// lostPlus finds what becomes of +01:00 in a URL that does not escape the plus.
var lostPlus = regexp.MustCompile(`(:[\d.]+) (\d)`)

var spacing = strings.NewReplacer(" +", "+", " -", "-", " ", "T")

// parseSince takes a date or a time without an offset to be in UTC.
func parseSince(text string) (time.Time, error) {
	text = spacing.Replace(lostPlus.ReplaceAllString(strings.ToUpper(text), "$1+$2"))
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", "20060102", "20060102T150405"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if since, err := time.Parse(layout+zone, text); err == nil {
				return since, nil
			}
		}
	}
	return time.Time{}, apierr.Invalid("filters.since",
		"must be an ISO 8601 date (YYYY-MM-DD) or time, such as 2026-01-31 or 2026-01-31T09:00:00+01:00")
}
