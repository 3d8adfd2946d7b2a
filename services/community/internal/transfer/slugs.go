package transfer

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/hamlet/hamlet/services/community/internal/write"
)

// sluggedTable is a table whose new rows each wish for a slug, or for none.
type sluggedTable[Row any] struct {
	names     func(*Row) (slug *string, title string)
	listTaken func(ctx context.Context, slugs []string, communityID string) ([]string, error)
	allocate  func(ctx context.Context, tx *write.Tx, titles ...string) ([]string, error)
	copy      func(context.Context, []Row) (int64, error)
}

// store grants the wishes that it can before it makes slugs from titles, which might take them.
func (t sluggedTable[Row]) store(ctx context.Context, tx *write.Tx, rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	granted, rest, err := t.divide(ctx, tx.Caller.CommunityID(), rows)
	if err != nil {
		return err
	}
	if _, err := t.copy(ctx, granted); err != nil {
		return err
	}
	titles := make([]string, len(rest))
	for i := range rest {
		_, titles[i] = t.names(&rest[i])
	}
	slugs, err := t.allocate(ctx, tx, titles...)
	if err != nil {
		return err
	}
	for i := range rest {
		slug, _ := t.names(&rest[i])
		*slug = slugs[i]
	}
	_, err = t.copy(ctx, rest)
	return err
}

func (t sluggedTable[Row]) divide(ctx context.Context, communityID string, rows []Row) (granted, rest []Row, err error) {
	wishes := make([]string, len(rows))
	for i := range rows {
		slug, _ := t.names(&rows[i])
		wishes[i] = *slug
	}
	inUse, err := t.listTaken(ctx, slices.Compact(slices.Sorted(slices.Values(wishes))), communityID)
	taken := map[string]bool{"": true}
	for _, slug := range inUse {
		taken[slug] = true
	}
	for i, wish := range wishes {
		// A slug shaped like an id would be looked up as one.
		if taken[wish] || uuid.Validate(wish) == nil {
			rest = append(rest, rows[i])
		} else {
			granted, taken[wish] = append(granted, rows[i]), true
		}
	}
	return granted, rest, err
}
