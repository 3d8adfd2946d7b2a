package database_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
	"github.com/hamlet/hamlet/internal/testkit/pgtest"
)

// openLink returns the link, and what starts watching it.
func openLink(t *testing.T, parameters string) (link *database.Link, watch func()) {
	t.Helper()
	address := pgtest.Empty(t)
	require.NoError(t, release(1).Migrate(t.Context(), log, address))
	link, err := release(1).Link(t.Context(), telemetry.LogOnly(log), database.Config{URL: address + parameters, PoolSize: 2})
	require.NoError(t, err)
	t.Cleanup(link.Close)
	var watching sync.WaitGroup
	t.Cleanup(watching.Wait)
	return link, func() { watching.Go(func() { link.Watch(func(bool) {})(t.Context()) }) }
}

func TestWorkGoesOnWhileNoNewConnectionCanBeMade(t *testing.T) {
	t.Parallel()
	services := filepath.Join(t.TempDir(), "services")
	require.NoError(t, os.WriteFile(services, []byte("[hamlet]\n"), 0o600))
	link, watch := openLink(t, "&service=hamlet&servicefile="+services)
	working, err := link.Pool.Acquire(t.Context())
	require.NoError(t, err)
	defer working.Release()

	require.NoError(t, os.Remove(services)) // Connecting now fails without a word from the server, as when DNS does.
	watch()
	_, err = working.Exec(t.Context(), "SELECT pg_sleep(0.5)")
	require.NoError(t, err)
	require.True(t, link.IsUp())
}

func TestConnectionsThatTurnReadOnlyAreReplaced(t *testing.T) {
	t.Parallel()
	link, watch := openLink(t, "&pool_max_conns=1")
	write := func() error {
		_, err := link.Pool.Exec(t.Context(), "INSERT INTO t1 DEFAULT VALUES")
		return err
	}
	_, err := link.Pool.Exec(t.Context(), "SET default_transaction_read_only = on")
	require.NoError(t, err)
	require.ErrorContains(t, write(), "read-only")
	watch()
	require.Eventually(t, func() bool { return write() == nil }, time.Minute, 20*time.Millisecond)
}
