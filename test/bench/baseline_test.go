package bench_test

import (
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/pgtest"
	"github.com/hamlet/hamlet/test/bench/corpus"
)

const (
	// Each query is planned for its own words, and is never slowed by JIT compilation or a lack of memory.
	createBaseline = `
		SET plan_cache_mode = force_custom_plan;
		SET jit = off;
		SET work_mem = '64MB';
		SET maintenance_work_mem = '512MB';
		CREATE TABLE posts (
			id integer GENERATED ALWAYS AS IDENTITY,
			title text NOT NULL,
			body text NOT NULL,
			words tsvector GENERATED ALWAYS AS (
				setweight(to_tsvector('english', title), 'A') || setweight(to_tsvector('english', body), 'B')) STORED)`
	indexBaseline = `ALTER TABLE posts ADD PRIMARY KEY (id); CREATE INDEX ON posts USING gin (words)`

	// This is a statement of its own so that the planner sees the lexemes, and they are not computed for every row.
	anyLexeme = `SELECT coalesce(string_agg(quote_literal(lexeme), ' | '), '') FROM unnest(to_tsvector('english', $1))`
	bestPosts = `
		SELECT title, ts_headline('english', body, $1::tsquery), count(*) OVER ()
		FROM (SELECT id, ts_rank(words, $1) AS rank FROM posts WHERE words @@ $1 ORDER BY rank DESC LIMIT 5) best
		JOIN posts USING (id) ORDER BY rank DESC`
	pageAndTotal = `
		WITH matches AS MATERIALIZED (
			SELECT id, ts_rank(words, websearch_to_tsquery('english', $1)) AS rank
			FROM posts WHERE words @@ websearch_to_tsquery('english', $1))
		SELECT title, ts_headline('english', body, websearch_to_tsquery('english', $1)), (SELECT count(*) FROM matches)
		FROM (SELECT * FROM matches ORDER BY rank DESC LIMIT 10) best
		JOIN posts USING (id) ORDER BY rank DESC`
)

// baseline is stock full-text search, in another database of Hamlet's server. It has no service in front,
// checks no key, and does not group posts by thread.
type baseline struct {
	tb   testing.TB
	conn *pgx.Conn
	// loading is the time taken to COPY a prepared file and then build the indexes.
	loading time.Duration
}

func loadBaseline(tb testing.TB, threads corpus.Threads) baseline {
	tb.Helper()
	ctx := tb.Context()
	url := pgtest.Empty(tb)
	conn, err := pgx.Connect(ctx, url)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = conn.Close(ctx) })
	_, err = conn.Exec(ctx, createBaseline)
	require.NoError(tb, err)
	rows := writeCSV(tb, threads)
	defer rows.Close()

	start := time.Now()
	_, err = conn.PgConn().CopyFrom(ctx, rows, "COPY posts (title, body) FROM STDIN (FORMAT csv, FORCE_NOT_NULL (title, body))")
	require.NoError(tb, err)
	_, err = conn.Exec(ctx, indexBaseline)
	require.NoError(tb, err)
	loading := time.Since(start)

	settle(tb, url)
	return baseline{tb: tb, conn: conn, loading: loading}
}

// writeCSV gives a reply its thread's title, as Hamlet's index does.
func writeCSV(tb testing.TB, threads corpus.Threads) *os.File {
	tb.Helper()
	file, err := os.Create(filepath.Join(tb.TempDir(), "posts.csv"))
	require.NoError(tb, err)
	out := csv.NewWriter(file)
	for thread := range threads {
		for _, post := range thread.Posts {
			require.NoError(tb, out.Write([]string{thread.Title, post}))
		}
	}
	out.Flush()
	require.NoError(tb, out.Error())
	require.NoError(tb, file.Sync())
	_, err = file.Seek(0, io.SeekStart)
	require.NoError(tb, err)
	return file
}

// ask returns how many answers there are, up to five.
func (b baseline) ask(question string) int {
	var query string
	require.NoError(b.tb, b.conn.QueryRow(b.tb.Context(), anyLexeme, question).Scan(&query))
	return b.count(bestPosts, query)
}

// search returns the total.
func (b baseline) search(query string) int { return b.count(pageAndTotal, query) }

func (b baseline) count(statement, query string) (count int) {
	var title, headline string
	rows, _ := b.conn.Query(b.tb.Context(), statement, query) // ForEachRow returns the error.
	_, err := pgx.ForEachRow(rows, []any{&title, &headline, &count}, func() error { return nil })
	require.NoError(b.tb, err)
	return count
}
