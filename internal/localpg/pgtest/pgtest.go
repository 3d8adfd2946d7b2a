// Package pgtest gives each test a database of its own, in a Postgres that its package shares.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/localpg"
)

var (
	dir       string
	settings  = []string{"fsync=off", "full_page_writes=off", "max_connections=500"}
	cluster   *localpg.Cluster
	databases atomic.Int32

	start = sync.OnceValue(func() (err error) {
		if dir == "" {
			return errors.New("the package's TestMain must call pgtest.Main")
		}
		cluster, err = localpg.Start(context.Background(), dir, settings...)
		return err
	})
)

// Main runs a package's tests, and then removes its Postgres. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	if dir, err = os.MkdirTemp("", "hamlet-postgres-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
	if cluster != nil {
		cluster.Stop()
	}
}

// Durable makes commits wait for the disk, as they do in production. Call it before [Main].
func Durable() { settings = append(settings, "fsync=on", "full_page_writes=on") }

// Server is the package's Postgres, once a test has a database in it.
func Server() *localpg.Cluster { return cluster }

// Empty returns the URL of a new, empty database.
func Empty(tb testing.TB) string {
	tb.Helper()
	return clone(tb, "template0")
}

// Template returns a function like [Empty] whose databases are copies of one that has been migrated.
func Template(migrate func(ctx context.Context, log *slog.Logger, databaseURL string) error) func(testing.TB) string {
	template := sync.OnceValues(func() (string, error) {
		name, err := create("template0")
		if err != nil {
			return "", err
		}
		return name, migrate(context.Background(), slog.New(slog.DiscardHandler), urlOf(name))
	})
	return func(tb testing.TB) string {
		tb.Helper()
		name, err := template()
		require.NoError(tb, err)
		return clone(tb, name)
	}
}

func clone(tb testing.TB, template string) string {
	tb.Helper()
	name, err := create(template)
	require.NoError(tb, err)
	return urlOf(name)
}

func create(template string) (name string, err error) {
	if err := start(); err != nil {
		return "", err
	}
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, cluster.URL)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	name = fmt.Sprintf("test_%d", databases.Add(1))
	_, err = conn.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+template)
	return name, err
}

func urlOf(name string) string { return strings.Replace(cluster.URL, "/postgres?", "/"+name+"?", 1) }
