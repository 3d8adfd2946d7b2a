package transfer

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/hamlet/hamlet/services/community/internal/write"
)

// sluggedTable is a table whose new rows may each have a preferred slug.
type sluggedTable[Row any] struct {
	table     string
	names     func(*Row) (slug *string, title string)
	listTaken func(ctx context.Context, slugs []string, communityID string) ([]string, error)
	allocate  func(ctx context.Context, tx *write.Tx, titles ...string) ([]string, error)
	copy      func(context.Context, []Row) (int64, error)
}

// store inserts the rows whose preferred slug is free first, so that slugs derived from titles cannot take those.
func (t sluggedTable[Row]) store(ctx context.Context, tx *write.Tx, rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	granted, rest, err := t.partition(ctx, tx.Caller.CommunityID(), rows)
	if err != nil {
		return err
	}
	if _, err := t.copy(ctx, granted); err != nil {
		return fmt.Errorf("copy %s: %w", t.table, err)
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
	if _, err := t.copy(ctx, rest); err != nil {
		return fmt.Errorf("copy %s: %w", t.table, err)
	}
	return nil
}

func (t sluggedTable[Row]) partition(ctx context.Context, communityID string, rows []Row) (granted, rest []Row, err error) {
	preferred := make([]string, len(rows))
	for i := range rows {
		slug, _ := t.names(&rows[i])
		preferred[i] = *slug
	}
	inUse, err := t.listTaken(ctx, slices.Compact(slices.Sorted(slices.Values(preferred))), communityID)
	if err != nil {
		return nil, nil, err
	}
	taken := map[string]bool{"": true}
	for _, slug := range inUse {
		taken[slug] = true
	}
	for i, slug := range preferred {
		// A slug shaped like an id would be looked up as one.
		if taken[slug] || uuid.Validate(slug) == nil {
			rest = append(rest, rows[i])
		} else {
			granted = append(granted, rows[i])
			taken[slug] = true
		}
	}
	return granted, rest, nil
}
