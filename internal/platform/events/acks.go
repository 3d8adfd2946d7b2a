package events

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

const (
	// The wait for an acknowledgement starts at minResendWait, and doubles up to maxResendWait.
	minResendWait = 2 * fetchWait
	maxResendWait = 20 * time.Second
	// A consumer that returns to a long backlog gets this many at a time, which it can handle within StreamMaxAge.
	resendBatch = 2000
)

// readAcks stays subscribed between turns, so that no acknowledgement is lost. After a failure it leaves them to the other replicas.
func (o *Outbox) readAcks(ctx context.Context) {
	var subscription *nats.Subscription
	o.bus.worker("recording acknowledgements", func(ctx context.Context) (err error) {
		if !subscription.IsValid() {
			if subscription, err = o.bus.conn.QueueSubscribeSync(o.bus.ackSubject(), o.service); err != nil {
				return fmt.Errorf("subscribe to acknowledgements: %w", err)
			}
		}
		if err = o.recordAcks(ctx, subscription); err != nil || !o.bus.databaseIsUp() {
			_ = subscription.Unsubscribe() // It fails only on a closed connection.
		}
		return err
	})(ctx)
}

// recordAcks applies consumers' acknowledgements to this service's outbox. Events are resent only to a consumer that
// reports that it has caught up. So a consumer that is down costs nothing, and a slow one gets no duplicates of its backlog.
func (o *Outbox) recordAcks(ctx context.Context, subscription *nats.Subscription) error {
	turn, cancel := context.WithTimeout(ctx, turnLength)
	defer cancel()
	resent := map[string]time.Time{}
	for {
		message, err := subscription.NextMsgWithContext(turn)
		if errors.Is(err, context.DeadlineExceeded) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("receive an acknowledgement: %w", err)
		}
		ack := &eventsv1.Acknowledgement{}
		if err := proto.Unmarshal(message.Data, ack); err != nil {
			return fmt.Errorf("decode an acknowledgement: %w", err)
		}
		if err := o.recordAck(ctx, ack); err != nil {
			return err
		}
		if consumer := ack.GetConsumer(); ack.GetCaughtUp() && time.Since(resent[consumer]) > fetchWait/2 {
			resent[consumer] = time.Now()
			if err := o.resendOverdue(ctx, consumer); err != nil {
				return err
			}
		}
	}
}

func (o *Outbox) recordAck(ctx context.Context, ack *eventsv1.Acknowledgement) error {
	if len(ack.GetEventIds()) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, handlerTimeout)
	defer cancel()
	rows, _ := o.pool.Query(ctx, `
		UPDATE outbox SET awaiting = array_remove(awaiting, $1)
		WHERE id IN (SELECT id FROM outbox WHERE id = ANY($2) ORDER BY id FOR UPDATE)
		RETURNING id`,
		ack.GetConsumer(), ack.GetEventIds())
	own, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return fmt.Errorf("record an acknowledgement: %w", err)
	}
	return o.deleteAcknowledged(ctx, own)
}

// deleteAcknowledged deletes those of the events that no consumer awaits.
func (o *Outbox) deleteAcknowledged(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	_, err := o.pool.Exec(ctx, `
		DELETE FROM outbox WHERE id IN (SELECT id FROM outbox WHERE id = ANY($1) AND awaiting = '{}' ORDER BY id FOR UPDATE)`, ids)
	if err != nil {
		return fmt.Errorf("delete acknowledged events: %w", err)
	}
	return nil
}

// resendOverdue marks the consumer's unacknowledged events as due. It also marks fully acknowledged rows
// that a crash left behind, which the relay then deletes.
func (o *Outbox) resendOverdue(ctx context.Context, consumer string) error {
	ctx, cancel := context.WithTimeout(ctx, handlerTimeout)
	defer cancel()
	overdue, err := o.pool.Exec(ctx, `
		UPDATE outbox SET due_at = now() WHERE id IN (
			SELECT id FROM outbox
			WHERE due_at IS NULL AND (
				awaiting IS NULL OR awaiting = '{}' OR
				$1 = ANY(awaiting) AND sent_at + least($2::interval + (sent_at - published_at), $3::interval) < now())
			ORDER BY sent_at LIMIT $4 FOR UPDATE SKIP LOCKED)`,
		consumer, minResendWait, maxResendWait, resendBatch)
	if err != nil {
		return fmt.Errorf("mark overdue events for resending: %w", err)
	}
	if overdue.RowsAffected() > 0 {
		o.Wake()
	}
	return nil
}
