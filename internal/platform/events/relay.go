package events

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	relayBatch = 100
	// While events keep coming, they gather for this long, since a batch costs little more than one event.
	linger = 25 * time.Millisecond
	// Rows that another replica added are found this often.
	pollInterval = 500 * time.Millisecond
)

// Relay publishes the outbox, and records what consumers acknowledge, until ctx ends. Any number of replicas may run it.
func (o *Outbox) Relay(ctx context.Context) {
	var running sync.WaitGroup
	running.Go(func() { o.bus.worker("publishing events", o.publishAll)(ctx) })
	running.Go(func() { o.readAcks(ctx) })
	running.Wait()
}

func (o *Outbox) publishAll(ctx context.Context) error {
	if _, err := o.bus.stream(ctx); err != nil {
		return err
	}
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for start := time.Now(); time.Since(start) < turnLength && o.bus.conn.IsConnected(); {
		published, err := o.publishDue(ctx)
		if err != nil {
			return err
		}
		if published == relayBatch {
			o.Wake()
		} else if busy := len(o.wake) > 0; busy {
			time.Sleep(linger)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-o.wake:
		case <-poll.C:
		}
	}
	return nil
}

type outboxRow struct {
	ID, CommunityID, Type string
	Payload               []byte
	HasConsumers          bool
}

// publishDue marks rows as sent before it sends them, so that no transaction waits on NATS.
// If sending then fails, the event is never acknowledged, so resendOverdue sends it again.
func (o *Outbox) publishDue(ctx context.Context) (published int, err error) {
	ctx, cancel := context.WithTimeout(ctx, 6*natsTimeout)
	defer cancel()
	names, patterns := subscriptions()
	claimed, _ := o.pool.Query(ctx, `
		WITH due AS (SELECT id FROM outbox WHERE due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED),
		claimed AS (
			UPDATE outbox SET
				due_at = NULL, sent_at = now(), published_at = coalesce(published_at, now()),
				awaiting = coalesce(awaiting, ARRAY(
					SELECT name FROM unnest($2::text[], $3::text[]) AS s (name, pattern) WHERE type LIKE pattern))
			WHERE id IN (SELECT id FROM due) RETURNING *)
		SELECT id, community_id, type, payload, awaiting <> '{}' FROM claimed ORDER BY id`,
		relayBatch, names, patterns)
	rows, err := pgx.CollectRows(claimed, pgx.RowToStructByPos[outboxRow])
	if err != nil {
		return 0, fmt.Errorf("claim events from the outbox: %w", err)
	}
	var unwanted []string
	for _, row := range rows {
		if !row.HasConsumers {
			unwanted = append(unwanted, row.ID)
		}
	}
	if err := o.deleteAcknowledged(ctx, unwanted); err != nil {
		return 0, err
	}
	return len(rows), o.publish(ctx, rows)
}

// publish sends every row, even after one has failed.
func (o *Outbox) publish(ctx context.Context, rows []outboxRow) (failure error) {
	pending := make(map[string]jetstream.PubAckFuture, len(rows))
	for _, row := range rows {
		stored, err := o.bus.js.PublishAsync(o.bus.subject(row.CommunityID, row.Type), row.Payload)
		if err != nil {
			failure = fmt.Errorf("publish event %s: %w", row.ID, err)
			continue
		}
		pending[row.ID] = stored
	}
	for id, stored := range pending {
		select {
		case <-stored.Ok():
		case err := <-stored.Err():
			failure = fmt.Errorf("publish event %s: %w", id, err)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return failure
}
