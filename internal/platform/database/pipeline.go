package database

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

var errQueued = errors.New("the query has been queued, and has no result yet")

// Pipeline is a transaction that can send several statements in one round trip, so that it holds its locks briefly.
// Statements run in the order in which they were made. It has the methods that sqlc's queries need.
type Pipeline struct {
	conn  *pgxpool.Conn
	batch pgx.Batch
	// ahead has the results of queued reads. Any other statement drops them, since it may make them stale.
	ahead []*storedRow
	// failure is the error of a queued statement, after which nothing can be committed.
	failure error
}

// Mode is the kind of a transaction.
type Mode string

// In a Snapshot, every query sees the same state.
const (
	ReadWrite Mode = "READ WRITE"
	Snapshot  Mode = "ISOLATION LEVEL REPEATABLE READ READ ONLY"
)

// Begin starts a transaction, which the caller must end with [Pipeline.Close].
func Begin(ctx context.Context, pool *pgxpool.Pool, mode Mode) (*Pipeline, error) {
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return nil, fmt.Errorf("begin a transaction: %w", err)
	}
	p := &Pipeline{conn: conn}
	p.batch.Queue("BEGIN " + string(mode))
	return p, nil
}

// Commit sends what is queued, and commits.
func (p *Pipeline) Commit(ctx context.Context) error {
	p.batch.Queue("COMMIT").Exec(func(tag pgconn.CommandTag) error {
		if tag.String() == "ROLLBACK" {
			return pgx.ErrTxCommitRollback
		}
		return nil
	})
	return p.flush(ctx)
}

// Close rolls back whatever was not committed.
func (p *Pipeline) Close(ctx context.Context) {
	if idle := p.conn.Conn().PgConn().TxStatus() == 'I'; !idle {
		_, _ = p.conn.Exec(ctx, "ROLLBACK") // If it fails, the pool closes the connection.
	}
	p.conn.Release()
}

func (p *Pipeline) flush(ctx context.Context) error {
	if p.failure == nil && p.batch.Len() > 0 {
		p.failure = p.conn.SendBatch(ctx, &p.batch).Close()
		p.batch = pgx.Batch{}
	}
	return p.failure
}

// direct returns the connection, once it has run what is queued.
func (p *Pipeline) direct(ctx context.Context) (*pgxpool.Conn, error) {
	p.ahead = nil
	return p.conn, p.flush(ctx)
}

// Exec runs a statement now.
func (p *Pipeline) Exec(ctx context.Context, sql string, arguments ...any) (pgconn.CommandTag, error) {
	conn, err := p.direct(ctx)
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	return conn.Exec(ctx, sql, arguments...)
}

// Query runs a query now.
func (p *Pipeline) Query(ctx context.Context, sql string, arguments ...any) (pgx.Rows, error) {
	conn, err := p.direct(ctx)
	if err != nil {
		return nil, err
	}
	return conn.Query(ctx, sql, arguments...)
}

// QueryRow takes the result of the same query if that was queued, and otherwise sends it now, with whatever is queued.
func (p *Pipeline) QueryRow(ctx context.Context, sql string, arguments ...any) pgx.Row {
	at := slices.IndexFunc(p.ahead, func(row *storedRow) bool { return row.sql == sql && reflect.DeepEqual(row.arguments, arguments) })
	if at < 0 {
		defer func() { p.ahead = nil }()
		if p.batch.Len() == 0 && p.failure == nil {
			return p.conn.QueryRow(ctx, sql, arguments...)
		}
		at = len(p.ahead)
		Queue{p}.QueryRow(ctx, sql, arguments...)
	}
	if err := p.flush(ctx); err != nil {
		return &storedRow{err: err}
	}
	return p.ahead[at]
}

// CopyFrom copies rows now.
func (p *Pipeline) CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error) {
	conn, err := p.direct(ctx)
	if err != nil {
		return 0, err
	}
	return conn.CopyFrom(ctx, table, columns, rows)
}

// SendBatch sends a batch now. It leaves the error of a queued statement to the next call.
func (p *Pipeline) SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults {
	conn, _ := p.direct(ctx)
	return conn.SendBatch(ctx, batch)
}

// Queue is a view of a pipeline whose Exec and QueryRow wait for the next round trip.
type Queue struct{ *Pipeline }

// Exec queues a statement. If that fails, the error comes from whatever makes the round trip.
func (q Queue) Exec(_ context.Context, sql string, arguments ...any) (pgconn.CommandTag, error) {
	q.ahead = nil
	q.batch.Queue(sql, arguments...).Fn = func(results pgx.BatchResults) error {
		_, err := results.Exec()
		return named(sql, err)
	}
	return pgconn.CommandTag{}, nil
}

// QueryRow queues a read for [Pipeline.QueryRow] to find. The row that it returns has only an error.
func (q Queue) QueryRow(_ context.Context, sql string, arguments ...any) pgx.Row {
	row := &storedRow{sql: sql, arguments: arguments, types: q.conn.Conn().TypeMap(), err: pgx.ErrNoRows}
	q.ahead = append(q.ahead, row)
	q.batch.Queue(sql, arguments...).Fn = func(results pgx.BatchResults) error {
		rows, _ := results.Query()
		return named(sql, row.store(rows))
	}
	return &storedRow{err: errQueued}
}

// named adds a statement's name to its error, as sqlc does.
func named(sql string, err error) error {
	header, hasName := strings.CutPrefix(sql, "-- name: ")
	if err == nil || !hasName {
		return err
	}
	name, _, _ := strings.Cut(header, " ")
	return fmt.Errorf("query %s: %w", name, err)
}
