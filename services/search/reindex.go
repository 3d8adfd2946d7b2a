package search

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/hamlet/hamlet/services/search/internal/db"
)

const (
	reindexPoll = 200 * time.Millisecond
	// A running service starts a rebuild within seconds, and records progress after each batch.
	reindexStallTimeout = 30 * time.Second
)

// Reindex asks the running service to rebuild one community's index, or all if the slug is empty,
// and waits until it has. It calls progress at the start, and whenever more indexes are done.
func Reindex(ctx context.Context, log *slog.Logger, databaseURL, slug string, progress func(done, total int)) error {
	pool, err := db.Schema.Open(ctx, log, databaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	queries := db.New(pool)
	started, err := queries.StartRebuilds(ctx, slug)
	if err != nil {
		return err
	}
	if len(started) == 0 && slug != "" {
		return fmt.Errorf("no index belongs to a community with the slug %q: either there is none, or it has no content yet", slug)
	}

	var before db.GetRebuildProgressRow
	for lastChange := time.Now(); time.Since(lastChange) < reindexStallTimeout; {
		now, err := queries.GetRebuildProgress(ctx, started)
		if err != nil {
			return err
		}
		if now.Remaining != before.Remaining || len(started) == 0 {
			progress(len(started)-int(now.Remaining), len(started))
		}
		if now.Remaining == 0 {
			return nil
		}
		if now != before {
			before = now
			lastChange = time.Now()
		}
		select {
		case <-ctx.Done():
			return errors.New("stopped waiting; the rebuild goes on")
		case <-time.After(reindexPoll):
		}
	}
	return errors.New("the rebuild is not advancing: check that the search and community services run, and it will go on by itself")
}
