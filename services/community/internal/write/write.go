// Package write is the one path by which anything in the community service changes.
//
// A change, its audit entry and its event commit together or not at all, and a
// transaction that records nothing is rolled back, so no change escapes the audit log.
package write

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/keysem"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// atTheDatabase is how many of one community's changes hold a connection: one at work, and one ready
// to follow. The rest wait in memory, where they take no connection from other communities.
const atTheDatabase = 2

// Writer runs changes.
type Writer struct {
	Pool *pgxpool.Pool

	site      links.Site
	published func()
	queues    *keysem.Semaphore
}

// NewWriter returns a writer that calls published after each commit that added events.
func NewWriter(pool *pgxpool.Pool, site links.Site, published func()) *Writer {
	return &Writer{Pool: pool, site: site, published: published, queues: keysem.New(atTheDatabase)}
}

// Tx is a change under way, by the caller in its context.
type Tx struct {
	*db.Queries
	// Conn is for the statements that sqlc cannot express.
	Conn   pgx.Tx
	Caller authz.Caller
	// Approver let the caller's write through, if it was held.
	Approver         *eventsv1.Actor
	EditedByApprover bool

	version       int64
	versionTaken  bool
	records       []record
	revokedOwnKey bool
	leaveQueue    func()
	site          links.Site
}

// Do runs change in a transaction. Changes to one community take turns, so a
// change may read, decide and write with no thought of races within it.
func (w *Writer) Do(ctx context.Context, change func(*Tx) error) error {
	tx, err := w.begin(ctx)
	if err != nil {
		return err
	}
	defer tx.end(ctx)
	if err := change(tx); err != nil || len(tx.records) == 0 {
		return err
	}
	return w.commit(ctx, tx)
}

// Returning is [Writer.Do] for a change with a result.
func Returning[Result any](ctx context.Context, w *Writer, change func(*Tx) (Result, error)) (result Result, err error) {
	err = w.Do(ctx, func(tx *Tx) (err error) {
		result, err = change(tx)
		return err
	})
	return result, err
}

// Version raises the community's content version, and returns it. The change
// stamps it on every post and article that search should read again.
func (tx *Tx) Version() int64 {
	if !tx.versionTaken {
		tx.version, tx.versionTaken = tx.version+1, true
	}
	return tx.version
}

func (w *Writer) begin(ctx context.Context) (*Tx, error) {
	caller := authz.CallerFrom(ctx)
	leaveQueue, err := w.queues.Acquire(ctx, cmp.Or(caller.CommunityID(), caller.GetActorId()))
	if err != nil {
		return nil, err
	}
	conn, err := w.Pool.Begin(ctx)
	if err != nil {
		leaveQueue()
		return nil, err
	}
	tx := &Tx{Queries: db.New(conn), Conn: conn, Caller: caller, leaveQueue: leaveQueue, site: w.site}
	if err := tx.lock(ctx); err != nil {
		tx.end(ctx)
		return nil, err
	}
	return tx, nil
}

// lock waits for other changes to the community, or outside one for the caller's own.
func (tx *Tx) lock(ctx context.Context) error {
	switch {
	case tx.Caller.GetCommunity() != nil:
		return tx.enterCommunity(ctx)
	case tx.Caller.IsAnonymous():
		return nil
	default:
		return tx.LockAccount(ctx, tx.Caller.GetActorId())
	}
}

func (tx *Tx) enterCommunity(ctx context.Context) (err error) {
	if tx.version, err = tx.LockCommunity(ctx, tx.Caller.CommunityID()); err != nil {
		return database.OrMissing(err, "community")
	}
	if err := access.Recheck(ctx, tx.Queries); err != nil {
		return err
	}
	if tx.Caller.GetJoining() {
		return tx.Admit(ctx, tx.Caller.GetActorId(), tx.Caller.GetLabel(), authz.Member)
	}
	return nil
}

// savepoint returns what undoes all that the change does from here on.
func (tx *Tx) savepoint(ctx context.Context) (undo func() error, err error) {
	before := *tx
	nested, err := tx.Conn.Begin(ctx)
	return func() error {
		*tx = before
		return nested.Rollback(ctx)
	}, err
}

func (w *Writer) commit(ctx context.Context, tx *Tx) error {
	if tx.versionTaken {
		if err := tx.SetContentVersion(ctx, tx.version, tx.Caller.CommunityID()); err != nil {
			return err
		}
	}
	announced, err := tx.storeRecords(ctx)
	if err != nil {
		return err
	}
	if err := tx.holdOwnKey(ctx); err != nil {
		return err
	}
	if err := tx.Conn.Commit(ctx); err != nil {
		return err
	}
	if announced {
		w.published()
	}
	return nil
}

// end rolls back whatever has not been committed.
func (tx *Tx) end(ctx context.Context) {
	_ = tx.Conn.Rollback(ctx)
	tx.leaveQueue()
}
