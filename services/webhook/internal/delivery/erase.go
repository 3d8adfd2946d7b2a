package delivery

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/services/webhook/internal/db"
)

// EraseCommunity implements [events.Eraser].
func (d *Dispatcher) EraseCommunity(ctx context.Context, communityID string) error {
	return db.New(d.Pool).DeleteCommunity(ctx, communityID)
}

// EraseContent implements [events.Eraser]. It removes only the text: the delivery stays in the log, and is still sent when due.
func (d *Dispatcher) EraseContent(ctx context.Context, communityID string, set erasure.Set) error {
	page := db.LockDeliveriesQuotingParams{
		CommunityID: communityID, Ids: set.IDs(), After: uuid.Nil.String(),
	}
	for more := len(page.Ids) > 0; more; {
		err := pgx.BeginFunc(ctx, d.Pool, func(tx pgx.Tx) error {
			q := db.New(tx)
			quoting, err := q.LockDeliveriesQuoting(ctx, page)
			if err != nil {
				return err
			}
			more = len(quoting) > 0
			for _, delivery := range quoting {
				page.After = delivery.ID
				if err := eraseDelivery(ctx, q, delivery, set); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("erase deliveries: %w", err)
		}
	}
	return nil
}

func eraseDelivery(ctx context.Context, q *db.Queries, delivery db.LockDeliveriesQuotingRow, set erasure.Set) error {
	b := &body{}
	if err := json.Unmarshal(delivery.Body, b); err != nil {
		return fmt.Errorf("decode the delivery's body: %w", err)
	}
	if delivery.QuotedIds == nil {
		if err := q.SetQuotedIDs(ctx, erasure.QuotedBy(b.subject()), delivery.ID); err != nil {
			return err
		}
	}
	if !b.erase(set) {
		return nil
	}
	erased, err := json.Marshal(b)
	if err != nil {
		return fmt.Errorf("encode the delivery's body: %w", err)
	}
	return q.SaveErasedBody(ctx, erased, delivery.ID)
}
