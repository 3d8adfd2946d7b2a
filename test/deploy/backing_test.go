//go:build deploy

package deploy_test

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/certs"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

// startNATS runs a cluster of three that demands a password and a client certificate, and returns its URLs.
func startNATS(t *testing.T, files certs.Files) string {
	t.Helper()
	config, err := server.GenTLSConfig(&server.TLSConfigOpts{CertFile: files.Cert, KeyFile: files.Key, CaFile: files.CA, Verify: true})
	require.NoError(t, err)
	var routes []*url.URL
	for range 3 {
		routes = append(routes, &url.URL{Scheme: "nats", Host: harness.FreeAddress(t)})
	}
	password := rand.Text()
	var servers []*server.Server
	var urls []string
	for i, route := range routes {
		nats, err := server.NewServer(&server.Options{
			ServerName: fmt.Sprint("nats-", i), Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true,
			Username: "hamlet", Password: password, TLSConfig: config, TLSVerify: true, TLSTimeout: 10,
			JetStream: true, StoreDir: t.TempDir(), Routes: routes,
			Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: portOf(t, route.Host)},
		})
		require.NoError(t, err)
		nats.Start()
		t.Cleanup(func() {
			nats.Shutdown()
			nats.WaitForShutdown()
		})
		servers = append(servers, nats)
	}
	stacktest.Eventually(t, func(c *assert.CollectT) {
		var peers int
		for _, nats := range servers {
			peers += len(nats.JetStreamClusterPeers())
		}
		assert.Equal(c, 3, peers)
	})
	for _, nats := range servers {
		urls = append(urls, "tls://hamlet:"+password+"@"+nats.Addr().String())
	}
	return strings.Join(urls, ",")
}

func portOf(t *testing.T, address string) (port int) {
	t.Helper()
	_, err := fmt.Sscanf(address, "127.0.0.1:%d", &port)
	require.NoError(t, err)
	return port
}

var postgresTLS struct {
	sync.Mutex
	authority string
}

// securePostgres turns TLS on in the server that all tests share. It returns the CA certificate, and a URL that verifies it.
func securePostgres(t *testing.T, databaseURL string) (authority, secureURL string) {
	t.Helper()
	postgresTLS.Lock()
	defer postgresTLS.Unlock()
	if postgresTLS.authority == "" {
		conn := connect(t, databaseURL)
		dir := fmt.Sprintf("/proc/%d/cwd", conn.PgConn().PID())
		files := issue(t, dir)
		info, err := os.Stat(filepath.Join(dir, "PG_VERSION"))
		require.NoError(t, err)
		owner, _ := info.Sys().(*syscall.Stat_t)
		for _, file := range []string{files.Cert, files.Key} {
			require.NoError(t, os.Chown(file, int(owner.Uid), int(owner.Gid)))
		}
		for _, statement := range []string{
			"ALTER SYSTEM SET ssl_cert_file = 'tls.crt'", "ALTER SYSTEM SET ssl_key_file = 'tls.key'",
			"ALTER SYSTEM SET ssl = on", "SELECT pg_reload_conf()",
		} {
			_, err := conn.Exec(t.Context(), statement)
			require.NoError(t, err)
		}
		postgresTLS.authority = read(t, files.CA)
	}
	require.Contains(t, databaseURL, "sslmode=disable")
	return postgresTLS.authority, strings.Replace(databaseURL, "sslmode=disable", "sslmode=verify-full", 1)
}

func connect(t *testing.T, databaseURL string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}
