package pgtest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Empty returns the URL of a new, empty database.
func Empty(tb testing.TB) string {
	tb.Helper()
	return clone(tb, "template0")
}

// Migrator creates the schemas in a database.
type Migrator func(ctx context.Context, log *slog.Logger, databaseURL string) error

// Template returns a function like [Empty] whose databases are copies of a migrated template.
// Each named template is created once per server.
func Template(name string, migrate Migrator) func(testing.TB) string {
	prepare := sync.OnceValue(func() error { return createTemplate(context.Background(), name, migrate) })
	return func(tb testing.TB) string {
		tb.Helper()
		require.NoError(tb, prepare())
		return clone(tb, name)
	}
}

func createTemplate(ctx context.Context, name string, migrate Migrator) error {
	pool, err := admin()
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		// Other test packages wait for this lock until the template is complete.
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtext($1))", name); err != nil {
			return err
		}
		var exists bool
		err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", name).Scan(&exists)
		if err != nil || exists {
			return err
		}
		if err := exec("CREATE DATABASE " + name + " TEMPLATE template0"); err != nil {
			return err
		}
		return migrate(ctx, slog.New(slog.DiscardHandler), urlOf(name))
	})
}

func clone(tb testing.TB, template string) string {
	tb.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	require.NoError(tb, exec("CREATE DATABASE "+name+" TEMPLATE "+template))
	tb.Cleanup(func() { assert.NoError(tb, exec("DROP DATABASE "+name+" WITH (FORCE)")) })
	return urlOf(name)
}

// admin serves a package's tests, since a new connection costs as much as creating a database does.
var admin = sync.OnceValues(func() (*pgxpool.Pool, error) {
	url, err := serverURL()
	if err != nil {
		return nil, err
	}
	return pgxpool.New(context.Background(), url)
})

func exec(sql string) error {
	pool, err := admin()
	if err != nil {
		return err
	}
	_, err = pool.Exec(context.Background(), sql)
	return err
}

// urlOf needs the server to be running.
func urlOf(name string) string {
	url, _ := serverURL()
	return strings.Replace(url, "/postgres?", "/"+name+"?", 1)
}
