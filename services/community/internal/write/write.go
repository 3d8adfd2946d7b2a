// Package write runs the community service's transactions.
//
// A change commits together with its audit entry and its event, or not at all.
// One that records neither is an error, so no change escapes the audit log.
package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/keysem"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// maxConnsPerCommunity allows one running write and one waiting for the lock.
// The rest wait in memory, where they take no connection from other communities.
const maxConnsPerCommunity = 2

var errUnrecorded = errors.New("the write called none of Audit, Announce and Unchanged, so it was rolled back")

// Writer runs changes.
type Writer struct {
	Pool *pgxpool.Pool
	// CheckPublished, if set, sees each text that a change publishes, just before the commit.
	CheckPublished func(ctx context.Context, tx *Tx, text string) error

	site      links.Site
	published func()
	queues    *keysem.Semaphore
}

// NewWriter returns a writer that calls published after each commit that added events.
func NewWriter(pool *pgxpool.Pool, site links.Site, published func()) *Writer {
	return &Writer{Pool: pool, site: site, published: published, queues: keysem.New(maxConnsPerCommunity)}
}

// Tx is a write transaction on behalf of the context's caller.
type Tx struct {
	*db.Queries
	// Later queues a statement that has no result until the next round trip, which is often the commit's.
	// Other writes to the community wait for each round trip.
	Later *db.Queries
	// Conn is for the statements that sqlc cannot express.
	Conn   *database.Pipeline
	Caller authz.Caller
	// Approver is who approved the write, if it was held.
	Approver         *eventsv1.Actor
	EditedByApprover bool

	version       int64
	versionTaken  bool
	records       []record
	texts         []string
	revokedOwnKey bool
	site          links.Site
	// recordsAtStart counts the records from auto-joining the community, which are not part of the change itself.
	recordsAtStart int
	// unchanged and keepUnrecorded are the two ways to succeed without a record.
	unchanged, keepUnrecorded bool
}

// Do runs change in a transaction. Changes to one community run one at a time, under its row lock,
// so a change may read, decide and write without races. It must record what it did, or call [Tx.Unchanged].
//
// Each readAhead names queries for one row that the change will begin with, by calling them and ignoring the results.
// They are sent together with the lock.
func (w *Writer) Do(ctx context.Context, change func(*Tx) error, readAhead ...func(*db.Queries)) error {
	caller := authz.CallerFrom(ctx)
	release, err := w.queues.Acquire(ctx, cmp.Or(caller.CommunityID(), caller.GetActorId()))
	if err != nil {
		return fmt.Errorf("wait for earlier writes: %w", err)
	}
	defer release()
	tx, err := w.begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Conn.Close(ctx)
	if err := tx.lock(ctx, readAhead); err != nil {
		return err
	}
	tx.recordsAtStart = len(tx.records)
	if err := change(tx); err != nil {
		return err
	}
	if err := tx.CheckRecorded(); err != nil {
		return err
	}
	if len(tx.records) == 0 && !tx.keepUnrecorded {
		return nil
	}
	return w.commit(ctx, tx)
}

// Personal runs a change to state that is private to the caller, such as a form's outcome.
// It takes no community lock, and leaves no audit entry or event.
func (w *Writer) Personal(ctx context.Context, change func(*db.Queries) error) error {
	tx, err := w.begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Conn.Close(ctx)
	if err := change(tx.Queries); err != nil {
		return err
	}
	return w.commit(ctx, tx)
}

// Unchanged declares that there was nothing to change, as when an update sends the present values. It returns nil.
func (tx *Tx) Unchanged() error {
	tx.unchanged = true
	return nil
}

// KeepUnrecorded commits bookkeeping that is no change to the community, such as the receipt of a held write.
func (tx *Tx) KeepUnrecorded() { tx.keepUnrecorded = true }

// HasChanged reports whether the change has recorded anything so far.
func (tx *Tx) HasChanged() bool { return len(tx.records) > tx.recordsAtStart }

// CheckRecorded fails unless the change has recorded something, or declared why it need not.
func (tx *Tx) CheckRecorded() error {
	if tx.HasChanged() || tx.unchanged || tx.keepUnrecorded {
		return nil
	}
	return errUnrecorded
}

// Returning is [Writer.Do] for a change with a result.
func Returning[Result any](
	ctx context.Context, w *Writer, change func(*Tx) (Result, error), readAhead ...func(*db.Queries),
) (result Result, err error) {
	err = w.Do(ctx, func(tx *Tx) (err error) {
		result, err = change(tx)
		return err
	}, readAhead...)
	return result, err
}

// Version increments the community's content version, once per transaction, and returns it.
// The change sets ("stamps") it on every post and article that search should reindex.
func (tx *Tx) Version() int64 {
	if !tx.versionTaken {
		tx.version++
		tx.versionTaken = true
	}
	return tx.version
}

func (w *Writer) begin(ctx context.Context) (*Tx, error) {
	conn, err := database.Begin(ctx, w.Pool, database.ReadWrite)
	if err != nil {
		return nil, err
	}
	later := db.New(database.Queue{Pipeline: conn})
	return &Tx{Queries: db.New(conn), Later: later, Conn: conn, Caller: authz.CallerFrom(ctx), site: w.site}, nil
}

// lock takes the community's lock, or the caller's account lock if the change is outside any community.
func (tx *Tx) lock(ctx context.Context, readAhead []func(*db.Queries)) error {
	switch {
	case tx.Caller.GetCommunity() != nil:
		return tx.enterCommunity(ctx, readAhead)
	case tx.Caller.IsAnonymous():
		return nil
	default:
		return tx.LockAccount(ctx, tx.Caller.GetActorId())
	}
}

func (tx *Tx) enterCommunity(ctx context.Context, readAhead []func(*db.Queries)) (err error) {
	// Postgres runs these in turn, so the reads see all that was committed while the lock was awaited.
	_, _ = tx.Later.LockCommunity(ctx, tx.Caller.CommunityID())
	_ = access.Recheck(ctx, tx.Later)
	for _, read := range readAhead {
		read(tx.Later)
	}

	tx.version, err = tx.LockCommunity(ctx, tx.Caller.CommunityID())
	if err != nil {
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

// Savepoint returns a function that undoes all that the change does from here on.
func (tx *Tx) Savepoint(ctx context.Context) (undo func() error, err error) {
	before := *tx
	if _, err := tx.Conn.Exec(ctx, "SAVEPOINT undo"); err != nil {
		return nil, fmt.Errorf("create a savepoint: %w", err)
	}
	return func() error {
		*tx = before
		if _, err := tx.Conn.Exec(ctx, "ROLLBACK TO SAVEPOINT undo"); err != nil {
			return fmt.Errorf("roll back to a savepoint: %w", err)
		}
		return nil
	}, nil
}

func (w *Writer) commit(ctx context.Context, tx *Tx) error {
	if tx.versionTaken {
		if err := tx.Later.SetContentVersion(ctx, tx.version, tx.Caller.CommunityID()); err != nil {
			return err
		}
	}
	for _, text := range tx.texts {
		if w.CheckPublished == nil {
			break
		}
		if err := w.CheckPublished(ctx, tx, text); err != nil {
			return err
		}
	}
	announced, err := tx.storeRecords(ctx)
	if err != nil {
		return err
	}
	if err := tx.lockOwnKey(ctx); err != nil {
		return err
	}
	if err := tx.Conn.Commit(ctx); database.Violates(err, "live_key") {
		return access.ErrInvalidCredential
	} else if err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	if announced {
		w.published()
	}
	return nil
}
