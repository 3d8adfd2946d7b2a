package database_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/testkit/pgtest"
)

func TestAPipelineBehavesAsIfNothingWereQueued(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	pool, err := pgxpool.New(ctx, pgtest.Empty(t))
	require.NoError(t, err)
	defer pool.Close()
	_, err = pool.Exec(ctx, "CREATE TABLE numbers (n integer PRIMARY KEY)")
	require.NoError(t, err)
	const count, insert = "SELECT count(*) FROM numbers WHERE n >= $1", "INSERT INTO numbers VALUES ($1)"
	scan := func(row pgx.Row) (n int) {
		require.NoError(t, row.Scan(&n))
		return n
	}

	tx, err := database.Begin(ctx, pool, database.ReadWrite)
	require.NoError(t, err)
	later := database.Queue{Pipeline: tx}
	later.QueryRow(ctx, count, 0)
	_, _ = later.Exec(ctx, insert, 1)
	assert.Equal(t, 1, scan(tx.QueryRow(ctx, count, 0)), "a write drops what was read before it")
	later.QueryRow(ctx, count, 0)
	assert.Equal(t, 0, scan(tx.QueryRow(ctx, count, 2)), "other arguments are another query")
	later.QueryRow(ctx, "SELECT 1 WHERE false")
	require.ErrorIs(t, tx.QueryRow(ctx, "SELECT 1 WHERE false").Scan(new(int)), pgx.ErrNoRows)
	require.NoError(t, tx.Commit(ctx))
	tx.Close(ctx)

	for name, fails := range map[string]any{"in Postgres": 1, "while it is encoded": struct{}{}} {
		tx, err = database.Begin(ctx, pool, database.ReadWrite)
		require.NoError(t, err)
		_, _ = database.Queue{Pipeline: tx}.Exec(ctx, insert, 2)
		_, _ = database.Queue{Pipeline: tx}.Exec(ctx, insert, fails)
		_, err = tx.Exec(ctx, insert, 3)
		require.Error(t, err, name)
		require.Error(t, tx.Commit(ctx), name)
		tx.Close(ctx)
	}
	assert.Equal(t, 1, scan(pool.QueryRow(ctx, count, 0)))
}
