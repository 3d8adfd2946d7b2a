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
	"net/netip"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/app/localnats"
	"github.com/hamlet/hamlet/internal/app/ports"
	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/logging"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/pgtest"
	"github.com/hamlet/hamlet/services/search"
)

// MigratedDatabase returns the URL of a new database that has every schema.
var MigratedDatabase = pgtest.Template("stack", stack.Migrate)

// Main runs a package's tests, and then removes their Postgres.
func Main(m *testing.M) { pgtest.Main(m) }

// Hamlet is a running stack, with the gRPC clients that an outside program would have.
type Hamlet struct {
	*stack.Stack
	Clients

	// URL is the gateway's.
	URL string
	// DB sees every schema, for what no API shows or does.
	DB   *pgxpool.Pool
	NATS *localnats.Server
	// Log holds what the parts have logged, as JSON lines. A failed test prints it.
	Log *Log

	tb testing.TB
}

// Start runs a stack until the test ends, with open sign-up and the settings as adjusted.
func Start(tb testing.TB, adjust ...func(*settings.Settings)) *Hamlet {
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

	s := settings.Settings{
		DatabaseURL: MigratedDatabase(tb), NATS: events.Config{URL: h.NATS.URL}, PublicURL: links.Site(h.URL), OpenSignUp: true, OpenCreation: true,
		SearchCacheMB: 16, EmbeddingModel: search.NoModel, WebhookEncryptionKey: rand.Text(), WebhookAllowedRanges: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
	}
	for _, change := range adjust {
		change(&s)
	}
	h.Stack, err = stack.Start(tb.Context(), s, logging.New(slog.NewJSONHandler(h.Log, nil)), listener)
	require.NoError(tb, err)
	tb.Cleanup(h.Close)

	h.DB, err = pgxpool.New(tb.Context(), s.DatabaseURL)
	require.NoError(tb, err)
	tb.Cleanup(h.DB.Close)
	h.Clients = Dial(tb, h.Settings.Addresses)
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

// AwaitBlocked returns once so many of the stack's connections wait for a lock.
func (h *Hamlet) AwaitBlocked(count int) {
	h.tb.Helper()
	Eventually(h.tb, func(c *assert.CollectT) {
		assert.Equal(c, count, h.Count("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"))
	})
}

// Poll is [Eventually] for checks that are costly, or that wait for something to be dropped or sent again.
func Poll(tb testing.TB, check func(c *assert.CollectT)) {
	tb.Helper()
	require.EventuallyWithT(tb, check, time.Minute, 500*time.Millisecond)
}

// Eventually waits for checks to pass. Its patience is for a busy machine, and measures nothing.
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
