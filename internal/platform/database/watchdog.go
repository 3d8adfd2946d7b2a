package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/platform/periodic"
)

const (
	// A connection that is silent for this long, while the server is not working for it, is lost.
	stallTimeout = 5 * time.Second
	// A replica that keeps others waiting, and is silent for this long, is taken to be frozen.
	freezeTimeout = 15 * time.Second
)

// inspection ends the sessions of the service's frozen replicas, and lists the sessions that have not been silent for $1.
//
// Postgres's own timeouts miss a client that freezes in the middle of a COPY or of a large result. The sessions
// that a frozen replica has queued for a lock are ended too, or each would take the lock and hold it in turn.
// Advisory locks are tried and not queued for, so whoever holds one counts as keeping others waiting.
const inspection = `
	WITH sessions AS (
		SELECT pid, application_name AS replica, wait_event_type IS NOT DISTINCT FROM 'Lock' AS queued,
		       CASE wait_event_type WHEN 'Client' THEN now() - state_change ELSE '0' END AS silence
		FROM pg_stat_activity
		WHERE datname = current_database() AND usename = session_user
		  AND starts_with(application_name, split_part(current_setting('application_name'), ' ', 1) || ' ')
	), frozen AS (
		SELECT pid, replica FROM sessions WHERE silence > $2 AND pid IN (
			SELECT unnest(pg_blocking_pids(pid)) FROM sessions WHERE queued
			UNION SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted)
	)
	SELECT current_setting('transaction_read_only')::boolean,
	       ARRAY(SELECT pid FROM sessions WHERE silence < $1),
	       ARRAY(SELECT pg_terminate_backend(pid) FROM sessions
	             WHERE pid IN (SELECT pid FROM frozen) OR queued AND replica IN (SELECT replica FROM frozen))`

// Watch returns a worker that checks the link each second, and calls onChange when [Link.IsUp] changes.
func (l *Link) Watch(onChange func(up bool)) func(context.Context) {
	return periodic.Job(l.telemetry, "watching Postgres", time.Second, func(ctx context.Context) error {
		err := l.inspect(ctx, l.Pool.QueryRow)
		if err != nil { // The pool may be merely busy.
			err = l.inspectOnNewConnection(ctx)
		}
		isSilent := err != nil && l.sockets.silence() > 2*stallTimeout
		if ctx.Err() != nil || err != nil && !isSilent {
			return err
		}
		if isSilent {
			l.disconnect(l.sockets.all())
		}
		if l.up.Swap(!isSilent) == isSilent {
			onChange(!isSilent)
		}
		return err
	})
}

func (l *Link) inspect(ctx context.Context, queryRow func(context.Context, string, ...any) pgx.Row) error {
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	longAgo := time.Now().Add(-stallTimeout)
	blocked := slices.DeleteFunc(l.sockets.all(), func(s *socket) bool { return !s.isBlockedSince(longAgo) })
	var isReadOnly bool
	var alive []int32
	var ended []bool
	if err := queryRow(ctx, inspection, stallTimeout, freezeTimeout).Scan(&isReadOnly, &alive, &ended); err != nil {
		return fmt.Errorf("inspect sessions: %w", err)
	}
	if isReadOnly { // As a managed server's old primary is, once its address leads to the new one.
		l.telemetry.Log.WarnContext(ctx, "reconnecting to Postgres, since it has become read-only")
		l.disconnect(nil)
	}
	if len(ended) > 0 {
		l.telemetry.Log.WarnContext(ctx, "ended the sessions of a replica that froze while it held a lock", "sessions", len(ended))
	}
	lost := slices.DeleteFunc(blocked, func(s *socket) bool { return !s.isBlockedSince(longAgo) || slices.Contains(alive, s.pid.Load()) })
	if len(lost) > 0 {
		l.telemetry.Log.WarnContext(ctx, "reconnecting to Postgres, since connections have stalled", "connections", len(lost))
		l.disconnect(lost)
	}
	return nil
}

func (l *Link) inspectOnNewConnection(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	config := l.config.ConnConfig.Copy()
	if err := l.config.BeforeConnect(ctx, config); err != nil {
		return err
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return fmt.Errorf("connect to Postgres: %w", err)
	}
	return errors.Join(l.inspect(ctx, conn.QueryRow), conn.Close(ctx))
}

// disconnect fails the queries that wait for these sockets. It replaces the idle connections, which are most likely lost too.
func (l *Link) disconnect(lost []*socket) {
	for _, s := range lost {
		_ = s.Close()
	}
	for _, pool := range l.pools {
		pool.Reset()
	}
}
