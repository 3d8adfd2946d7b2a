package delivery

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/platform/events"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/webhook/internal/db"
)

// Enqueue creates a delivery for each endpoint that existed at the time of the event and subscribes to its type and category.
func (d *Dispatcher) Enqueue(ctx context.Context, event *eventsv1.Event) error {
	q := db.New(d.Pool)
	communityID := event.GetCommunityId()
	endpoints, err := q.ListSubscriptions(ctx, db.ListSubscriptionsParams{
		CommunityID: communityID, EventType: event.GetType(), EventTime: event.GetTime().AsTime(),
	})
	if err != nil || len(endpoints) == 0 {
		return err
	}
	subscribers := slices.DeleteFunc(endpoints, func(endpoint db.ListSubscriptionsRow) bool { return !endpoint.Subscribed })
	b := bodyOf(event)
	fanOut := db.FanOutParams{
		CommunityID: communityID, EventID: b.ID, EventType: b.Type, RequestID: b.RequestID,
		QuotedIds: erasure.QuotedBy(event.GetSubject()),
	}
	if len(subscribers) > 0 {
		where, err := d.locate(ctx, communityID, b)
		if err != nil {
			return ignoreDeletedCommunity(err)
		}
		b.erase(where.deleted())
		for _, endpoint := range subscribers {
			if where.matchesFilter(endpoint.Categories) && !where.restrictedFor(endpoint.Categories) {
				fanOut.EndpointIds = append(fanOut.EndpointIds, endpoint.ID)
			}
		}
	}
	fanOut.Body, err = json.Marshal(b)
	if err != nil {
		return fmt.Errorf("%w: %w", events.ErrUnusable, err)
	}
	_, err = q.FanOut(ctx, fanOut)
	if err != nil || len(fanOut.EndpointIds) == 0 {
		return err
	}
	d.Wake()
	// Check again: an erasure between the first lookup and the insert would have missed the new deliveries.
	where, err := d.locate(ctx, communityID, b)
	if err != nil {
		return ignoreDeletedCommunity(err)
	}
	return d.EraseContent(ctx, communityID, where.deleted())
}

func ignoreDeletedCommunity(err error) error {
	if apierr.Is(err, apierr.NotFound) {
		return nil
	}
	return err
}
