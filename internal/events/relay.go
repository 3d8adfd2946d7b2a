package events

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	relayBatch = 100
	// Rows that another replica added, or claimed and then dropped, are found this often.
	pollInterval = 500 * time.Millisecond
	// The stream is checked, and old rows are pruned, this often.
	upkeepInterval = 5 * time.Second
	// JetStream acknowledges up to two minutes before it syncs to disk.
	unsyncedWindow = 5 * time.Minute
)

// Relay publishes the outbox until ctx ends. Any number of replicas may run it.
func (o *Outbox) Relay(ctx context.Context) {
	o.bus.keepRunning(ctx, "the outbox relay", o.relayWhileConnected)
}

// relayWhileConnected returns after a reconnection, so that it starts over by sending recent rows again.
func (o *Outbox) relayWhileConnected(ctx context.Context) error {
	connection := o.bus.connections.Load()
	if err := o.upkeep(ctx); err != nil {
		return err
	}
	if err := o.requeueRecent(ctx); err != nil {
		return err
	}
	poll, upkeep := time.NewTicker(pollInterval), time.NewTicker(upkeepInterval)
	defer poll.Stop()
	defer upkeep.Stop()
	for connection == o.bus.connections.Load() {
		published, err := o.publishDue(ctx)
		if err != nil {
			return err
		}
		if published == relayBatch {
			o.Wake()
		}
		select {
		case <-ctx.Done():
			return nil
		case <-o.wake:
		case <-poll.C:
		case <-upkeep.C:
			if err := o.upkeep(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// upkeep prunes old rows, and makes all others due again if the stream is not the one that got them.
func (o *Outbox) upkeep(ctx context.Context) error {
	stream, err := o.bus.stream(ctx)
	if err != nil {
		return err
	}
	if _, err := o.pool.Exec(ctx, `
		DELETE FROM outbox WHERE id IN (
			SELECT id FROM outbox WHERE published_at < now() - $1::interval AND due_at IS NULL LIMIT 10000 FOR UPDATE SKIP LOCKED)`,
		Retention); err != nil {
		return err
	}
	_, err = o.pool.Exec(ctx, `
		WITH replaced AS (UPDATE outbox_stream SET epoch = $1 WHERE epoch <> $1 RETURNING epoch)
		UPDATE outbox SET due_at = now() WHERE EXISTS (SELECT FROM replaced)`,
		stream.CachedInfo().Config.Metadata[epochKey])
	return err
}

// requeueRecent counts back from the last row published, since an outage may have been long.
func (o *Outbox) requeueRecent(ctx context.Context) error {
	_, err := o.pool.Exec(ctx, `
		UPDATE outbox SET due_at = now()
		WHERE due_at IS NULL AND published_at > (SELECT max(published_at) FROM outbox) - $1::interval`,
		unsyncedWindow)
	return err
}

type outboxRow struct {
	ID, CommunityID, Type string
	Payload               []byte
	DueAt                 time.Time
}

// publishDue claims rows by putting off their due time, so that no transaction waits on NATS.
func (o *Outbox) publishDue(ctx context.Context) (published int, err error) {
	ctx, cancel := context.WithTimeout(ctx, 6*natsTimeout)
	defer cancel()
	claimed, _ := o.pool.Query(ctx, `
		WITH due AS (SELECT id FROM outbox WHERE due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED),
		claimed AS (UPDATE outbox SET due_at = now() + $2::interval WHERE id IN (SELECT id FROM due) RETURNING *)
		SELECT id, community_id, type, payload, due_at FROM claimed ORDER BY id`,
		relayBatch, natsTimeout)
	rows, err := pgx.CollectRows(claimed, pgx.RowToStructByPos[outboxRow])
	if err != nil || len(rows) == 0 {
		return 0, err
	}
	acknowledged, publishErr := o.publish(ctx, rows)
	// A row whose due time has moved was requeued meanwhile, and stays due.
	_, err = o.pool.Exec(ctx,
		"UPDATE outbox SET due_at = NULL, published_at = coalesce(published_at, now()) WHERE id = ANY($1) AND due_at = $2",
		acknowledged, rows[0].DueAt)
	return len(acknowledged), errors.Join(publishErr, err)
}

// publish returns the ids that JetStream acknowledged. One row's failure holds up no other.
func (o *Outbox) publish(ctx context.Context, rows []outboxRow) (acknowledged []string, failure error) {
	pending := make(map[string]jetstream.PubAckFuture, len(rows))
	for _, row := range rows {
		ack, err := o.bus.js.PublishAsync(subject(row.CommunityID, row.Type), row.Payload, jetstream.WithMsgID(row.ID))
		if err != nil {
			failure = fmt.Errorf("publish event %s: %w", row.ID, err)
			continue
		}
		pending[row.ID] = ack
	}
	for id, ack := range pending {
		select {
		case <-ack.Ok():
			acknowledged = append(acknowledged, id)
		case err := <-ack.Err():
			failure = fmt.Errorf("publish event %s: %w", id, err)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return acknowledged, failure
}
