// Package database connects a service to its own schema in Postgres, and keeps that schema current.
package database

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// Schema describes one service's Postgres schema.
type Schema struct {
	Name       string
	Migrations fs.FS             // goose files, in the folder "migrations"
	Settings   map[string]string // Postgres settings for each connection
}

// Open waits for Postgres, and returns a pool whose queries see only this
// schema. It refuses a schema that is older than the migrations.
func (s Schema) Open(ctx context.Context, log *slog.Logger, url string) (*pgxpool.Pool, error) {
	config, err := s.configure(url)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, log, config)
}

func (s Schema) open(ctx context.Context, log *slog.Logger, config *pgxpool.Config) (*pgxpool.Pool, error) {
	pool, err := connect(ctx, log, config)
	if err != nil {
		return nil, err
	}
	if err := s.checkVersion(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

func (s Schema) configure(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("database URL: %w", err)
	}
	// With pgx's default timeouts, an unreachable server would block the pool for minutes after a failover.
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 10*time.Second)
	config.PingTimeout = cmp.Or(config.PingTimeout, 5*time.Second)
	config.AfterConnect = s.prepare
	if config.ConnConfig.ValidateConnect == nil { // During a failover, the address may lead to a standby.
		config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	// pgx reads certificates as it parses the URL, and they may have been renewed since.
	config.BeforeConnect = func(_ context.Context, next *pgx.ConnConfig) error {
		fresh, err := pgconn.ParseConfig(url)
		if err != nil {
			return fmt.Errorf("reload the database's TLS settings: %w", err)
		}
		next.TLSConfig = fresh.TLSConfig
		next.Fallbacks = fresh.Fallbacks
		return nil
	}
	config.ConnConfig.RuntimeParams["application_name"] = "hamlet-" + s.Name
	return config, nil
}

func connect(ctx context.Context, log *slog.Logger, config *pgxpool.Config) (*pgxpool.Pool, error) {
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("create the connection pool: %w", err)
	}
	if err := waitUntilUp(ctx, log, pool); err != nil {
		pool.Close()
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	return pool, nil
}

var errEncoding = errors.New("the database's encoding must be UTF8")

// prepare makes the settings by a query, since a pooler such as PgBouncer refuses or drops them as startup parameters.
func (s Schema) prepare(ctx context.Context, conn *pgx.Conn) error {
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return fmt.Errorf("%w, and is %s", errEncoding, encoding)
	}
	settings := map[string]string{
		"search_path": s.Name,
		"jit":         "off", // Compiling takes longer than running any of our queries.
		// A write takes a lock and then reads, and must see what was committed while it waited.
		"default_transaction_isolation": "read committed",
		// An abandoned snapshot would otherwise hold up vacuuming for hours. [Link] frees abandoned locks sooner.
		"idle_in_transaction_session_timeout": "2min",
	}
	maps.Copy(settings, s.Settings)
	encoded, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	// Through the wrong kind of pooler, a prepared statement would fail before checkPooler has said why.
	_, err = conn.Exec(ctx, "SELECT set_config(key, value, false) FROM jsonb_each_text($1)", pgx.QueryExecModeExec, string(encoded))
	if err != nil {
		return fmt.Errorf("configure a connection: %w", err)
	}
	registerUUIDs(conn)
	return nil
}

// waitUntilUp retries until Postgres answers, or fails with a permanent error.
func waitUntilUp(ctx context.Context, log *slog.Logger, pool *pgxpool.Pool) error {
	for {
		err := checkPooler(ctx, pool)
		if err == nil || ctx.Err() != nil || isPermanent(err) {
			return err
		}
		log.WarnContext(ctx, "waiting for Postgres", "error", err)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

// isPermanent reports whether Postgres returned an error that a retry cannot fix, such as a wrong password.
func isPermanent(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return errors.Is(err, errEncoding) || errors.Is(err, errSharedSession)
	}
	return !pgerrcode.IsOperatorIntervention(pgErr.Code) && !pgerrcode.IsInsufficientResources(pgErr.Code)
}

// OrMissing converts pgx.ErrNoRows to a `not_found` error that names the noun.
func OrMissing(err error, noun string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return apierr.Missing(noun)
	}
	return err
}

// Violates reports whether err is a violation of the named constraint.
func Violates(err error, constraint string) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.ConstraintName == constraint
}
