// Package stacktest gives a test the whole product, on a database and a NATS of its own.
//
// A package that uses it has:
//
//	func TestMain(m *testing.M) { stacktest.Main(m) }
package stacktest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/app/localnats"
	"github.com/hamlet/hamlet/internal/app/ports"
	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/logging"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/pgtest"
	"github.com/hamlet/hamlet/services/search"
)

// MigratedDatabase returns the URL of a new database that has every schema.
var MigratedDatabase = pgtest.Template("stack", stack.Migrate)

// Main runs a package's tests, and then removes their Postgres.
func Main(m *testing.M) { pgtest.Main(m) }

// Hamlet is a running stack, with the gRPC clients that an external caller would have.
type Hamlet struct {
	*stack.Stack
	Clients

	// URL is the gateway's.
	URL         string
	DatabaseURL string
	// DB sees every schema, for what no API shows or does.
	DB   *pgxpool.Pool
	NATS *localnats.Server
	// Log holds what the components have logged, as JSON lines. A failed test prints it.
	Log *Log

	tb testing.TB
}

// Start runs a stack until the test ends, with open sign-up, no rate limits and no model unless the overrides say otherwise.
func Start(tb testing.TB, overrides ...settings.Env) *Hamlet {
	tb.Helper()
	h := &Hamlet{tb: tb, Log: &Log{}}
	tb.Cleanup(func() {
		if tb.Failed() {
			tb.Logf("the end of the stack's log:\n%s", h.Log.tail())
		}
	})

	var err error
	h.NATS, err = localnats.Start(tb.Context(), tb.TempDir())
	require.NoError(tb, err)
	tb.Cleanup(h.NATS.Stop)
	listener, err := ports.Listen(tb.Context())
	require.NoError(tb, err)
	h.URL = "http://" + listener.Addr().String()

	env := settings.Env{
		"HAMLET_DATABASE_URL":           MigratedDatabase(tb),
		"HAMLET_NATS_URL":               h.NATS.URL,
		"HAMLET_PUBLIC_URL":             h.URL,
		"HAMLET_SIGNUP":                 "open",
		"HAMLET_COMMUNITY_CREATION":     "anyone",
		"HAMLET_READS_PER_MINUTE":       "0",
		"HAMLET_WRITES_PER_MINUTE":      "0",
		"HAMLET_SEARCH_CACHE_MB":        "16",
		"HAMLET_EMBEDDING_MODEL":        search.NoModel,
		"HAMLET_WEBHOOK_ENCRYPTION_KEY": rand.Text(),
		"HAMLET_WEBHOOK_ALLOW_CIDRS":    "127.0.0.1",
	}
	for _, override := range overrides {
		maps.Copy(env, override)
	}
	h.DatabaseURL = env["HAMLET_DATABASE_URL"]
	h.Stack, err = stack.Start(tb.Context(), env, logging.New(slog.NewJSONHandler(h.Log, nil)), listener)
	require.NoError(tb, err)
	tb.Cleanup(h.Close)

	h.DB, err = pgxpool.New(tb.Context(), h.DatabaseURL)
	require.NoError(tb, err)
	tb.Cleanup(h.DB.Close)
	h.Clients = Dial(tb, h.Addresses)
	return h
}

// Exec runs a statement on the stack's database.
func (h *Hamlet) Exec(sql string, args ...any) {
	h.tb.Helper()
	_, err := h.DB.Exec(h.tb.Context(), sql, args...)
	require.NoError(h.tb, err)
}

// Count runs a query that returns one number.
func (h *Hamlet) Count(sql string, args ...any) (count int) {
	h.tb.Helper()
	require.NoError(h.tb, h.DB.QueryRow(h.tb.Context(), sql, args...).Scan(&count))
	return count
}

// Lock runs a statement that takes locks, and holds them until release is called or the test ends.
func (h *Hamlet) Lock(sql string, args ...any) (release func()) {
	h.tb.Helper()
	tx, err := h.DB.Begin(h.tb.Context())
	require.NoError(h.tb, err)
	release = func() { _ = tx.Rollback(context.WithoutCancel(h.tb.Context())) }
	h.tb.Cleanup(release)
	_, err = tx.Exec(h.tb.Context(), sql, args...)
	require.NoError(h.tb, err)
	return release
}

// AwaitBlocked returns once count of the stack's connections are waiting for a lock.
func (h *Hamlet) AwaitBlocked(count int) {
	h.tb.Helper()
	Eventually(h.tb, func(c *assert.CollectT) {
		const blocked = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
		assert.Equal(c, count, h.Count(blocked))
	})
}

// Poll is [Eventually] for checks that are costly, or that wait for something to be dropped or sent again.
func Poll(tb testing.TB, check func(c *assert.CollectT)) {
	tb.Helper()
	require.EventuallyWithT(tb, check, time.Minute, 500*time.Millisecond)
}

// Eventually waits for checks to pass. Its timeout allows for a busy machine, and is not a performance target.
func Eventually(tb testing.TB, check func(c *assert.CollectT)) {
	tb.Helper()
	require.EventuallyWithT(tb, check, 30*time.Second, 10*time.Millisecond)
}

// RequireCode fails the test unless err, from a gRPC client, has the code. It returns the error.
func RequireCode(tb testing.TB, code apierr.Code, err error) *apierr.Error {
	tb.Helper()
	require.Error(tb, err, "want %s", code)
	require.Equal(tb, code, apierr.From(err).Code, "%v", err)
	return apierr.From(err)
}
