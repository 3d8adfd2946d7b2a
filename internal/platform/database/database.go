// Package database connects a service to its own schema in Postgres, and keeps that schema current.
package database

import (
	"cmp"
	"context"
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

// Schema is one service's share of a database.
type Schema struct {
	Name       string
	Migrations fs.FS             // goose files, in the folder "migrations"
	Settings   map[string]string // Postgres settings for each connection
}

// Open waits for Postgres, and returns a pool whose queries see only this
// schema. It refuses a schema that is older than the migrations.
func (s Schema) Open(ctx context.Context, log *slog.Logger, url string) (*pgxpool.Pool, error) {
	pool, err := s.connect(ctx, log, url)
	if err != nil {
		return nil, err
	}
	if err := s.checkVersion(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

func (s Schema) connect(ctx context.Context, log *slog.Logger, url string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("database URL: %w", err)
	}
	// By pgx's defaults, a server that has vanished would tie the pool up for minutes after its successor is there.
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 10*time.Second)
	config.PingTimeout = cmp.Or(config.PingTimeout, 5*time.Second)
	config.AfterConnect = registerUUIDs
	// pgx reads certificates as it parses the URL, and they may have been renewed since.
	config.BeforeConnect = func(_ context.Context, next *pgx.ConnConfig) error {
		fresh, err := pgconn.ParseConfig(url)
		if err == nil {
			next.TLSConfig, next.Fallbacks = fresh.TLSConfig, fresh.Fallbacks
		}
		return err
	}
	settings := config.ConnConfig.RuntimeParams
	settings["search_path"] = s.Name
	settings["application_name"] = "hamlet-" + s.Name
	settings["jit"] = "off" // It takes longer to start than any of our queries to run.
	// A replica whose machine vanishes would otherwise keep its locks for hours.
	settings["idle_in_transaction_session_timeout"] = "2min"
	maps.Copy(settings, s.Settings)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := waitUntilUp(ctx, log, pool); err != nil {
		pool.Close()
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	return pool, nil
}

// waitUntilUp gives up only on an answer that waiting cannot change, such as a wrong password.
func waitUntilUp(ctx context.Context, log *slog.Logger, pool *pgxpool.Pool) error {
	for {
		err := pool.Ping(ctx)
		refusal, answered := errors.AsType[*pgconn.PgError](err)
		if err == nil || ctx.Err() != nil || answered && !pgerrcode.IsOperatorIntervention(refusal.Code) && !pgerrcode.IsInsufficientResources(refusal.Code) {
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

// OrMissing turns a query's finding no row into the caller's `not_found`.
func OrMissing(err error, noun string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return apierr.Missing(noun)
	}
	return err
}

// Violates reports whether err is a breach of the named constraint.
func Violates(err error, constraint string) bool {
	breach, ok := errors.AsType[*pgconn.PgError](err)
	return ok && breach.ConstraintName == constraint
}
