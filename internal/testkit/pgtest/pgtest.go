// Package pgtest gives each test its own database, in the server that [ServerVariable] names or else in one started for the package.
package pgtest

import (
	"context"
	"errors"
	"os"
	"sync"
	"testing"

	"github.com/hamlet/hamlet/internal/app/localpg"
)

// ServerVariable holds the URL of a server that the packages of one test run share. The command withpostgres sets it.
const ServerVariable = "PGTEST_URL"

var (
	dir      string
	settings = []string{"fsync=off", "full_page_writes=off", "max_connections=800"}
	cluster  *localpg.Cluster

	serverURL = sync.OnceValues(func() (_ string, err error) {
		if shared := os.Getenv(ServerVariable); shared != "" {
			return shared, nil
		}
		if dir == "" {
			return "", errors.New("the package's TestMain must call pgtest.Main")
		}
		if cluster, err = localpg.Start(context.Background(), dir, settings...); err != nil {
			return "", err
		}
		return cluster.URL, nil
	})
)

// Main runs a package's tests, and then removes its Postgres. Call it from TestMain.
func Main(m *testing.M) {
	if err := inTempDir(func() error { m.Run(); return nil }); err != nil {
		panic(err)
	}
}

// WithServer starts a server, runs use with its URL, and removes it.
func WithServer(use func(url string) error) error {
	return inTempDir(func() error {
		url, err := serverURL()
		if err != nil {
			return err
		}
		return use(url)
	})
}

func inTempDir(run func() error) (err error) {
	if dir, err = os.MkdirTemp("", "hamlet-postgres-"); err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	err = run()
	if cluster != nil {
		cluster.Stop()
	}
	return err
}

// Durable makes the commits of the package's own server wait for the disk, as they do in production. Call it before [Main].
func Durable() { settings = append(settings, "fsync=on", "full_page_writes=on") }

// Server is the package's own Postgres, once a test has a database in it.
func Server() *localpg.Cluster { return cluster }
