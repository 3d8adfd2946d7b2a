package database_test

import (
	"fmt"
	"log/slog"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var log = slog.New(slog.DiscardHandler)

// release is a schema with that many migrations.
func release(migrations int) database.Schema {
	files := fstest.MapFS{}
	for version := 1; version <= migrations; version++ {
		name := fmt.Sprintf("migrations/%d_table.sql", version)
		files[name] = &fstest.MapFile{Data: fmt.Appendf(nil, "-- +goose Up\nCREATE TABLE t%d ();", version)}
	}
	return database.Schema{Name: "example", Migrations: files}
}

func TestConcurrentMigrationsAreSerialised(t *testing.T) {
	t.Parallel()
	url := pgtest.Empty(t)
	var runs errgroup.Group
	for range 4 {
		runs.Go(func() error { return release(3).Migrate(t.Context(), log, url) })
	}
	require.NoError(t, runs.Wait())
}

func TestOnlyAnOlderSchemaIsRefused(t *testing.T) {
	t.Parallel()
	url := pgtest.Empty(t)
	_, err := release(1).Open(t.Context(), log, url)
	require.ErrorContains(t, err, "run `hamlet migrate`")

	require.NoError(t, release(2).Migrate(t.Context(), log, url))
	_, err = release(3).Open(t.Context(), log, url)
	require.ErrorContains(t, err, "is at version 2, and this release needs 3")
	pool, err := release(1).Open(t.Context(), log, url)
	require.NoError(t, err)
	pool.Close()
}
