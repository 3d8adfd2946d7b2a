// Package paging implements keyset pagination. Every page costs the same, and
// inserts and deletes never make other rows repeat or go missing.
package paging

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

const (
	defaultLimit = 50
	pageBytes    = 2 << 20
)

// Key is a row's position in a list. A list sets the fields by which it is ordered.
type Key struct {
	Time   time.Time `json:"t,omitzero"`
	Number int32     `json:"n,omitzero"`
	Text   string    `json:"s,omitzero"`
	ID     uuid.UUID `json:"i,omitzero"`
}

// ByID is the key of a row in a list that is ordered by id.
func ByID(id string) Key { return Key{ID: uuid.MustParse(id)} }

// At is the key of a row in a list that is ordered by a time, and then by id.
func At(moment time.Time, id string) Key { return Key{Time: moment, ID: uuid.MustParse(id)} }

// Cursor encodes the key for clients.
func (k Key) Cursor() string {
	k.Time = k.Time.UTC()
	encoded, _ := json.Marshal(k) //nolint:errchkjson // Only a year past 9999 fails, and none is stored.
	return base64.RawURLEncoding.EncodeToString(encoded)
}

// ParseCursor reverses [Key.Cursor]. No cursor is the zero key, which precedes every row.
func ParseCursor(field, cursor string) (Key, error) {
	var key Key
	if cursor == "" {
		return key, nil
	}
	decoded, err := base64.RawURLEncoding.DecodeString(strings.TrimSpace(cursor))
	if err != nil || json.Unmarshal(decoded, &key) != nil || strings.ContainsRune(key.Text, 0) {
		return key, apierr.Invalid(field, "must be a cursor from an earlier page, unchanged").
			WithPageMessage("This link to a later page is damaged. Start again from the first page.")
	}
	return key, nil
}

// Request is a list RPC's request.
type Request interface {
	GetLimit() int32
	GetCursor() string
}

// Page is the part of a list that a request asks for.
type Page struct {
	After Key
	limit int32
}

// Parse reads a request's limit and cursor.
func Parse(request Request) (Page, error) {
	after, err := ParseCursor("cursor", request.GetCursor())
	return Page{After: after, limit: cmp.Or(request.GetLimit(), defaultLimit)}, err
}

// Rows is how many rows to query: one more than the page holds shows whether another follows.
func (p Page) Rows() int32 { return p.limit + 1 }

// Before is the upper time bound of a newest-first page. For the first page it is later than every row.
func (p Page) Before() time.Time {
	if p.After.Time.IsZero() {
		return time.Date(10000, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	return p.After.Time
}

// Cut turns the queried rows into the page's items and its `next_cursor`. A page of large items ends early.
func Cut[Row any, Item proto.Message](p Page, rows []Row, convert func(Row) (Item, Key)) (items []Item, next *wrapperspb.StringValue) {
	var last Key
	var size int
	for _, row := range rows {
		if len(items) == int(p.limit) || size > pageBytes {
			return items, wrapperspb.String(last.Cursor())
		}
		item, key := convert(row)
		items = append(items, item)
		last = key
		size += proto.Size(item)
	}
	return items, nil
}
