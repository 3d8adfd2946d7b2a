//go:build chaos

package chaos_test

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/localpg"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/smtptest"
	"github.com/hamlet/hamlet/test/harness"
)

// startPgBouncer puts PgBouncer in front of a database, with room for all of Hamlet's connections. It returns the new URL.
func startPgBouncer(t *testing.T, databaseURL string, settings ...string) string {
	t.Helper()
	address, err := url.Parse(databaseURL)
	require.NoError(t, err)
	serverHost, serverPort := address.Hostname(), address.Port()
	address.Host = harness.FreeAddress(t)
	password, _ := address.User.Password()

	dir, err := os.MkdirTemp("", "hamlet-pgbouncer-") //nolint:usetesting // It may run as another user, who cannot enter t.TempDir.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	require.NoError(t, os.Chmod(dir, 0o755))
	config := fmt.Sprintf("[databases]\n* = host=%s port=%s\n[pgbouncer]\nlisten_addr = %s\nlisten_port = %s\nunix_socket_dir =\n"+
		"auth_type = scram-sha-256\nauth_file = %s/users\ndefault_pool_size = 90\n", serverHost, serverPort, address.Hostname(), address.Port(), dir)
	if os.Geteuid() == 0 {
		settings = append(settings, "user = nobody")
	}
	config += strings.Join(settings, "\n")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "users"), fmt.Appendf(nil, "%q %q\n", address.User.Username(), password), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config.ini"), []byte(config), 0o644))

	pooler := exec.Command("pgbouncer", filepath.Join(dir, "config.ini")) //nolint:noctx // It must outlive the test's context.
	require.NoError(t, pooler.Start())
	t.Cleanup(func() {
		_ = pooler.Process.Kill()
		_ = pooler.Wait()
	})
	require.Eventually(t, func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address.Host)
		return err == nil && conn.Close() == nil
	}, recoveryTimeout, 20*time.Millisecond)
	return address.String()
}

// The database is as a managed one may be: behind a pooler, published for logical replication, and strict by default.
func TestNothingIsLostBehindAPoolerAndUnderLogicalReplication(t *testing.T) {
	server, err := localpg.Start(t.Context(), t.TempDir(), "fsync=off", "wal_level=logical", "default_transaction_isolation=serializable")
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	execute(t, server.URL, "CREATE PUBLICATION everything FOR ALL TABLES")
	mail := smtptest.Start(t)
	s := site{Cluster: harness.PlanClusterOn(t, startPgBouncer(t, server.URL), 1), t: t}
	env := append(s.PlainEnv(), siteEnv(mail)...)
	output, err := harness.Run(t, env, "migrate")
	require.NoError(t, err, output)
	s.Bootstrap(env)
	s.Start(func(component.Name) []string { return env })

	s.underLoad(&ledger{}, mail, func(reach func(writes int)) { reach(300) })
	require.NotContains(t, s.Log(), `"level":"ERROR"`)
	require.NotContains(t, s.Log(), `SQLSTATE`)
}

func TestAPoolerThatSharesSessionsIsRefused(t *testing.T) {
	server, err := localpg.Start(t.Context(), t.TempDir(), "fsync=off")
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	for _, order := range []string{"server_round_robin = 0", "server_round_robin = 1"} {
		env := []string{"HAMLET_DATABASE_URL=" + startPgBouncer(t, server.URL, "pool_mode = transaction", order)}
		for range 2 { // The second run meets a session that the first has used.
			output, err := harness.Run(t, env, "migrate")
			require.Error(t, err)
			require.Contains(t, output, "the pooler must run in session mode")
		}
	}
}
