package database_test

import (
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/testkit/pgtest"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

var log = slog.New(slog.DiscardHandler)

// release is a schema with that many migrations.
func release(migrations int) database.Schema {
	files := fstest.MapFS{}
	for version := 1; version <= migrations; version++ {
		name := fmt.Sprintf("migrations/%d_table.sql", version)
		files[name] = &fstest.MapFile{Data: fmt.Appendf(nil, "-- +goose Up\nCREATE TABLE t%d ();", version)}
	}
	return database.Schema{Name: "example", Migrations: files}
}

func TestConcurrentMigrationsAreSerialised(t *testing.T) {
	t.Parallel()
	address := pgtest.Empty(t)
	var runs errgroup.Group
	for range 4 {
		runs.Go(func() error { return release(3).Migrate(t.Context(), log, address) })
	}
	require.NoError(t, runs.Wait())
}

func TestOnlyAnOlderSchemaIsRefused(t *testing.T) {
	t.Parallel()
	address := pgtest.Empty(t)
	_, err := release(1).Open(t.Context(), log, address)
	require.ErrorContains(t, err, "run `hamlet migrate`")

	require.NoError(t, release(2).Migrate(t.Context(), log, address))
	_, err = release(3).Open(t.Context(), log, address)
	require.ErrorContains(t, err, "is at version 2, and this release needs 3")
	pool, err := release(1).Open(t.Context(), log, address)
	require.NoError(t, err)
	pool.Close()
}

func TestAServiceNeedsOnlyItsOwnSchemaAndSetsItsOwnIsolation(t *testing.T) {
	t.Parallel()
	address := pgtest.Empty(t)
	admin, err := pgx.Connect(t.Context(), address)
	require.NoError(t, err)
	defer admin.Close(t.Context())
	role := admin.Config().Database
	_, err = admin.Exec(t.Context(), fmt.Sprintf(`CREATE ROLE %[1]s LOGIN PASSWORD 'test'; CREATE SCHEMA example AUTHORIZATION %[1]s;
		ALTER ROLE %[1]s SET default_transaction_isolation = 'repeatable read'`, pgx.Identifier{role}.Sanitize()))
	require.NoError(t, err)
	asRole, err := url.Parse(address)
	require.NoError(t, err)
	asRole.User = url.UserPassword(role, "test")

	require.NoError(t, release(1).Migrate(t.Context(), log, asRole.String()))
	pool, err := release(1).Open(t.Context(), log, asRole.String())
	require.NoError(t, err)
	defer pool.Close()
	var isolation string
	require.NoError(t, pool.QueryRow(t.Context(), "SHOW transaction_isolation").Scan(&isolation))
	require.Equal(t, "read committed", isolation)

	_, err = admin.Exec(t.Context(), "ALTER ROLE "+pgx.Identifier{role}.Sanitize()+" SET default_transaction_read_only = on")
	require.NoError(t, err)
	pool.Reset()
	require.ErrorContains(t, pool.Ping(t.Context()), "read only", "a connection that cannot write is never pooled")
}

func TestADatabaseThatIsNotUTF8IsRefused(t *testing.T) {
	t.Parallel()
	address := pgtest.Empty(t)
	admin, err := pgx.Connect(t.Context(), address)
	require.NoError(t, err)
	defer admin.Close(t.Context())
	name := admin.Config().Database
	_, err = admin.Exec(t.Context(), "CREATE DATABASE "+name+"_ascii ENCODING 'SQL_ASCII' TEMPLATE template0")
	require.NoError(t, err)

	err = release(1).Migrate(t.Context(), log, strings.Replace(address, name, name+"_ascii", 1))
	require.ErrorContains(t, err, "encoding must be UTF8, and is SQL_ASCII")
}
