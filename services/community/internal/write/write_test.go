package write_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

// newWriter returns a writer, and a context in which it acts in a new community.
func newWriter(t *testing.T, h *stacktest.Hamlet) (context.Context, *write.Writer) {
	t.Helper()
	pool, err := db.Schema.Open(t.Context(), slog.New(slog.DiscardHandler), h.DatabaseURL)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	acme := h.Community("acme")
	return authz.WithCaller(t.Context(), authz.Caller{}.In(acme.ID, acme.Slug)), write.NewWriter(pool, "", func() {})
}

func TestAWriteThatRecordsNothingFails(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	ctx, writer := newWriter(t, h)
	renamed := func() bool { return h.Count("SELECT count(*) FROM community.communities WHERE name = 'Renamed'") == 1 }
	rename := func(finish func(*write.Tx) error) error {
		return writer.Do(ctx, func(tx *write.Tx) error {
			_, err := tx.Conn.Exec(ctx, "UPDATE communities SET name = 'Renamed'")
			require.NoError(t, err)
			return finish(tx)
		})
	}

	require.ErrorContains(t, rename(func(*write.Tx) error { return nil }), "rolled back")
	require.NoError(t, rename((*write.Tx).Unchanged))
	assert.False(t, renamed())

	require.NoError(t, rename(func(tx *write.Tx) error {
		tx.Audit(ctx, "community.updated", tx.Caller.CommunityID(), nil)
		return nil
	}))
	assert.True(t, renamed())
}

func TestPersonalStateNeedsNoLockAndNoAuditEntry(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	ctx, writer := newWriter(t, h)
	entries := h.Count("SELECT count(*) FROM community.audit_entries")
	h.Lock("SELECT FROM community.content_versions FOR UPDATE")

	require.NoError(t, writer.Personal(ctx, func(q *db.Queries) error {
		_, err := q.ClaimSubmission(ctx, []byte("a form"))
		return err
	}))
	assert.Equal(t, 1, h.Count("SELECT count(*) FROM community.submissions"))
	assert.Equal(t, entries, h.Count("SELECT count(*) FROM community.audit_entries"))
}
