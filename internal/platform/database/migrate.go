package database

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// Migrate creates the schema or brings it up to date. An advisory lock serialises concurrent runs.
func (s Schema) Migrate(ctx context.Context, log *slog.Logger, url string) error {
	config, err := s.configure(url)
	if err != nil {
		return err
	}
	pool, err := connect(ctx, log, config)
	if err != nil {
		return err
	}
	defer pool.Close()

	// goose's own lock would not cover creating the schema. This lock is released when its connection closes.
	lockConn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return fmt.Errorf("connect for the migration lock: %w", err)
	}
	defer lockConn.Close(ctx)
	if _, err := lockConn.Exec(ctx, "SELECT pg_advisory_lock(hashtext('hamlet migrate'))"); err != nil {
		return fmt.Errorf("take the migration lock: %w", err)
	}
	// Even CREATE SCHEMA IF NOT EXISTS needs a right that a role with only its own schema lacks.
	exists, err := s.checkPrivilege(ctx, pool, "CREATE")
	if err != nil {
		return fmt.Errorf("%w: with a role for each service, run `hamlet migrate SERVICE` as each", err)
	}
	if !exists {
		if _, err := lockConn.Exec(ctx, "CREATE SCHEMA "+pgx.Identifier{s.Name}.Sanitize()); err != nil {
			return fmt.Errorf("create schema %s: %w", s.Name, err)
		}
	}

	provider, err := s.provider(pool)
	if err != nil {
		return err
	}
	defer provider.Close()
	applied, err := provider.Up(ctx)
	if err != nil {
		return fmt.Errorf("migrate %s: %w", s.Name, err)
	}
	for _, migration := range applied {
		log.InfoContext(ctx, "migrated", "schema", s.Name, "version", migration.Source.Version)
	}
	return nil
}

// checkPrivilege fails if the schema exists and the role lacks the privilege. Postgres would just leave it out of the search path.
func (s Schema) checkPrivilege(ctx context.Context, pool *pgxpool.Pool, privilege string) (exists bool, err error) {
	var role string
	var granted *bool
	err = pool.QueryRow(ctx, "SELECT current_user, has_schema_privilege(to_regnamespace($1), $2)", s.Name, privilege).Scan(&role, &granted)
	if err != nil {
		return false, fmt.Errorf("look for schema %s: %w", s.Name, err)
	}
	if granted != nil && !*granted {
		return true, fmt.Errorf("the role %s lacks %s on the schema %s", role, privilege, s.Name)
	}
	return granted != nil, nil
}

// checkVersion accepts a newer schema, because old replicas keep running during a rolling upgrade.
func (s Schema) checkVersion(ctx context.Context, pool *pgxpool.Pool) error {
	if _, err := s.checkPrivilege(ctx, pool, "USAGE"); err != nil {
		return err
	}
	provider, err := s.provider(pool)
	if err != nil {
		return err
	}
	defer provider.Close()
	sources := provider.ListSources()
	needed := sources[len(sources)-1].Version

	var migrated bool
	if err := pool.QueryRow(ctx, "SELECT to_regclass($1) IS NOT NULL", goose.DefaultTablename).Scan(&migrated); err != nil {
		return fmt.Errorf("look for the migrations table: %w", err)
	}
	var found int64
	if migrated {
		if found, err = provider.GetDBVersion(ctx); err != nil {
			return fmt.Errorf("read the schema version: %w", err)
		}
	}
	if found < needed {
		return fmt.Errorf("the %s schema is at version %d, and this release needs %d: run `hamlet migrate`", s.Name, found, needed)
	}
	return nil
}

func (s Schema) provider(pool *pgxpool.Pool) (*goose.Provider, error) {
	migrations, err := fs.Sub(s.Migrations, "migrations")
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), migrations)
}
