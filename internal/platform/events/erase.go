package events

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// Eraser removes a service's own copies of what has been deleted or redacted. Its methods must be idempotent.
type Eraser interface {
	EraseCommunity(ctx context.Context, communityID string) error
	EraseContent(ctx context.Context, communityID string, set erasure.Set) error
	Redact(ctx context.Context, r erasure.Redaction) error
}

// NewErasure returns the event that tells every service to erase its copies of some content.
func NewErasure(ctx context.Context, communityID string, what *eventsv1.Erasure) *eventsv1.Event {
	event := New(ctx, eventtype.ContentErased, nil)
	event.CommunityId = communityID
	event.Step = &eventsv1.Event_Erasure{Erasure: what}
	return event
}

// Erase returns the [Handler] for erasures. It erases the service's own rows, and then its outbox.
// That order ensures that no new event can quote a row after the outbox has been cleaned.
func (o *Outbox) Erase(own Eraser, redactions Redactions) Handler {
	redact := redactions.Handler(func(ctx context.Context, r erasure.Redaction) error {
		if err := own.Redact(ctx, r); err != nil {
			return err
		}
		return o.rewrite(ctx, r.GetCommunityId(), nil, r.FromEvent)
	})
	return func(ctx context.Context, event *eventsv1.Event) error {
		switch event.GetType() {
		case eventtype.CommunityDeleted:
			return o.eraseCommunity(ctx, own, event.GetSubject().GetId())
		case eventtype.TextRedacted:
			return redact(ctx, event)
		default:
			return o.eraseContent(ctx, own, event.GetCommunityId(), erasure.Of(event.GetErasure()))
		}
	}
}

func (o *Outbox) eraseCommunity(ctx context.Context, own Eraser, communityID string) error {
	if err := own.EraseCommunity(ctx, communityID); err != nil {
		return err
	}
	if _, err := o.pool.Exec(ctx, "DELETE FROM outbox WHERE community_id = $1", communityID); err != nil {
		return fmt.Errorf("delete a community's events from the outbox: %w", err)
	}
	return nil
}

func (o *Outbox) eraseContent(ctx context.Context, own Eraser, communityID string, set erasure.Set) error {
	if err := own.EraseContent(ctx, communityID, set); err != nil {
		return err
	}
	return o.rewrite(ctx, communityID, append([]string{}, set.IDs()...), func(event *eventsv1.Event) { set.FromEvent(event) })
}

// rewrite changes a community's events that quote any of the ids. With no community it takes all, and with nil ids all of its events.
func (o *Outbox) rewrite(ctx context.Context, communityID string, ids []string, change func(*eventsv1.Event)) error {
	type stored struct {
		ID      string
		Payload []byte
	}
	for after := uuid.Nil.String(); ; {
		rows, _ := o.pool.Query(ctx, `
			SELECT id, payload FROM outbox
			WHERE community_id = coalesce($1, community_id) AND coalesce(quoted_ids && $2, true) AND id > $3 ORDER BY id LIMIT 200`,
			nullable.IfSet(communityID), ids, after)
		page, err := pgx.CollectRows(rows, pgx.RowToStructByPos[stored])
		if err != nil {
			return fmt.Errorf("find events to erase: %w", err)
		}
		if len(page) == 0 {
			return nil
		}
		for _, row := range page {
			if err := o.eraseFromRow(ctx, row.ID, row.Payload, change); err != nil {
				return err
			}
			after = row.ID
		}
	}
}

// eraseFromRow starts again if another replica has changed the row, so that neither undoes the other's erasure.
func (o *Outbox) eraseFromRow(ctx context.Context, id string, payload []byte, change func(*eventsv1.Event)) error {
	event := &eventsv1.Event{}
	if readable := proto.Unmarshal(payload, event) == nil; !readable {
		return nil
	}
	before := proto.CloneOf(event)
	if change(event); proto.Equal(before, event) {
		return nil
	}
	erased, err := proto.Marshal(event)
	if err != nil {
		return fmt.Errorf("encode erased event %s: %w", id, err)
	}
	var current []byte
	err = o.pool.QueryRow(ctx, "UPDATE outbox SET payload = CASE payload WHEN $2 THEN $3 ELSE payload END WHERE id = $1 RETURNING payload",
		id, payload, erased).Scan(&current)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("store erased event %s: %w", id, err)
	}
	return o.eraseFromRow(ctx, id, current, change)
}
