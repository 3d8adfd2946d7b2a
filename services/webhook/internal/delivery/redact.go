package delivery

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/services/webhook/internal/db"
)

// Redact implements [events.Eraser].
func (d *Dispatcher) Redact(ctx context.Context, r erasure.Redaction) error {
	page := db.LockDeliveriesHavingParams{CommunityID: nullable.IfSet(r.GetCommunityId()), After: uuid.Nil.String()}
	for _, text := range slices.Concat(r.GetOlds(), r.ActorIDs()) {
		quoted, err := json.Marshal(text) // A body has it escaped.
		if err != nil {
			return fmt.Errorf("encode the text to redact: %w", err)
		}
		page.Needles = append(page.Needles, quoted[1:len(quoted)-1])
	}
	for more := true; more; {
		err := pgx.BeginFunc(ctx, d.Pool, func(tx pgx.Tx) error {
			q := db.New(tx)
			found, err := q.LockDeliveriesHaving(ctx, page)
			more = len(found) > 0
			for _, delivery := range found {
				page.After = delivery.ID
				if err := redactDelivery(ctx, q, delivery, r); err != nil {
					return err
				}
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("redact deliveries: %w", err)
		}
	}
	return nil
}

func redactDelivery(ctx context.Context, q *db.Queries, delivery db.LockDeliveriesHavingRow, r erasure.Redaction) error {
	b := &body{}
	if err := json.Unmarshal(delivery.Body, b); err != nil {
		return fmt.Errorf("decode the delivery's body: %w", err)
	}
	subject := b.subject()
	r.FromSubject(subject)
	b.Data.Title, b.Data.URL, b.Data.Content = subject.GetTitle(), subject.GetUrl(), subject.GetContent()
	for name, value := range b.Data.Details {
		b.Data.Details[name] = r.Text(value)
	}
	for _, a := range []*actor{b.Actor, b.ApprovedBy} {
		if a != nil {
			a.Name = r.Name(a.ID, a.Name)
		}
	}
	redacted, err := json.Marshal(b)
	if err != nil {
		return fmt.Errorf("encode the delivery's body: %w", err)
	}
	if bytes.Equal(redacted, delivery.Body) {
		return nil
	}
	return q.SaveErasedBody(ctx, redacted, delivery.ID)
}
