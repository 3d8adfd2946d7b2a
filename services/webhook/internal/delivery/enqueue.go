package delivery

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/platform/events"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/webhook/internal/db"
)

// Enqueue makes an event's deliveries: one for each endpoint that is older than it, and wants its type and its category.
func (d *Dispatcher) Enqueue(ctx context.Context, event *eventsv1.Event) error {
	q, communityID := db.New(d.Pool), event.GetCommunityId()
	subscribers, err := q.ListSubscribers(ctx, db.ListSubscribersParams{
		CommunityID: communityID, EventType: event.GetType(), EventTime: event.GetTime().AsTime(),
	})
	if err != nil {
		return err
	}
	b := bodyOf(event)
	fanOut := db.FanOutParams{
		CommunityID: communityID, EventID: b.ID, EventType: b.Type, RequestID: b.RequestID,
		QuotedIds: erasure.QuotedBy(event.GetSubject()),
	}
	if len(subscribers) > 0 {
		where, err := d.locate(ctx, communityID, b)
		if err != nil {
			return unlessCommunityIsGone(err)
		}
		b.erase(where.deleted())
		for _, endpoint := range subscribers {
			if where.wantedBy(endpoint.Categories) && !where.restrictedFor(endpoint.Categories) {
				fanOut.EndpointIds = append(fanOut.EndpointIds, endpoint.ID)
			}
		}
	}
	if fanOut.Body, err = json.Marshal(b); err != nil {
		return fmt.Errorf("%w: %w", events.ErrUnusable, err)
	}
	if _, err := q.FanOut(ctx, fanOut); err != nil || len(fanOut.EndpointIds) == 0 {
		return err
	}
	d.Wake()
	// An erasure that came between the lookup and the insert found nothing to erase.
	where, err := d.locate(ctx, communityID, b)
	if err != nil {
		return unlessCommunityIsGone(err)
	}
	return d.EraseContent(ctx, communityID, where.deleted())
}

func unlessCommunityIsGone(err error) error {
	if apierr.Is(err, apierr.NotFound) {
		return nil
	}
	return err
}
