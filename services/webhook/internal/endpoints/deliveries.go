package endpoints

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
	"github.com/hamlet/hamlet/services/webhook/internal/db"
	"github.com/hamlet/hamlet/services/webhook/internal/delivery"
)

func (s *Service) SendTestEvent(ctx context.Context, req *webhookv1.SendTestEventRequest) (sent *webhookv1.Delivery, err error) {
	err = s.change(ctx, req.GetId(), "webhook.tested", func(q *db.Queries, endpoint db.Endpoint) (details, error) {
		if endpoint.Status != "active" {
			return nil, apierr.New(apierr.Conflict, "This webhook is %s, so a test would only wait. Resume it first.", endpoint.Status)
		}
		event := events.New(ctx, eventtype.WebhookTest, &eventsv1.Subject{
			Id:    endpoint.ID,
			Title: "A test from Hamlet",
			Url:   s.Site.Community(endpoint.CommunitySlug),
		})
		body, err := delivery.Body(event)
		if err != nil {
			return nil, fmt.Errorf("encode the test event: %w", err)
		}
		id, err := q.InsertDelivery(ctx, db.InsertDeliveryParams{
			CommunityID: endpoint.CommunityID, EndpointID: endpoint.ID,
			EventID: event.GetId(), EventType: event.GetType(), RequestID: event.GetCause().GetRequestId(), Body: body,
		})
		if err != nil {
			return nil, err
		}
		sent, err = getDelivery(ctx, q, endpoint, id)
		return details{"delivery_id": id}, err
	})
	return sent, err
}

func (s *Service) ReplayDelivery(ctx context.Context, req *webhookv1.ReplayDeliveryRequest) (replayed *webhookv1.Delivery, err error) {
	err = s.change(ctx, req.GetId(), "webhook.replayed", func(q *db.Queries, endpoint db.Endpoint) (_ details, err error) {
		err = q.ReplayDelivery(ctx, db.ReplayDeliveryParams{
			CommunityID: endpoint.CommunityID,
			EndpointID:  endpoint.ID,
			ID:          req.GetDeliveryId(),
		})
		if err != nil {
			return nil, err
		}
		replayed, err = getDelivery(ctx, q, endpoint, req.GetDeliveryId())
		return details{"delivery_id": req.GetDeliveryId()}, err
	})
	return replayed, err
}

func (s *Service) ReplayFailed(ctx context.Context, req *webhookv1.ReplayFailedRequest) (*webhookv1.ReplayFailedResponse, error) {
	since, err := input.OptionalTime("since", req.GetSince())
	if err != nil {
		return nil, err
	}
	var count int64
	err = s.change(ctx, req.GetId(), "webhook.replayed", func(q *db.Queries, endpoint db.Endpoint) (_ details, err error) {
		count, err = q.ReplayFailed(ctx, db.ReplayFailedParams{
			CommunityID: endpoint.CommunityID,
			EndpointID:  endpoint.ID,
			Since:       nullable.OrZero(since),
		})
		if count == 0 {
			return nil, err
		}
		return details{"deliveries": strconv.FormatInt(count, 10)}, err
	})
	return &webhookv1.ReplayFailedResponse{Replayed: int32(count)}, err
}

func (s *Service) ListDeliveries(ctx context.Context, req *webhookv1.ListDeliveriesRequest) (*webhookv1.ListDeliveriesResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	endpoint, err := getEndpoint(ctx, s.DB, req.GetId())
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.ListDeliveries(ctx, db.ListDeliveriesParams{
		CommunityID: endpoint.CommunityID,
		EndpointID:  endpoint.ID,
		Status:      nullable.IfSet(req.GetStatus()),
		RequestID:   nullable.IfSet(req.GetRequestId()),
		Before:      page.Before(),
		BeforeID:    page.After.ID.String(),
		RowLimit:    page.Rows(),
	})
	if err != nil {
		return nil, err
	}
	deliveries, err := withAttempts(ctx, s.DB, endpoint, rows...)
	list, next := paging.Cut(page, deliveries, func(d *webhookv1.Delivery) (*webhookv1.Delivery, paging.Key) {
		return d, paging.At(d.GetCreatedAt().AsTime(), d.GetId())
	})
	return &webhookv1.ListDeliveriesResponse{Deliveries: list, NextCursor: next}, err
}

func (s *Service) GetDelivery(ctx context.Context, req *webhookv1.GetDeliveryRequest) (*webhookv1.Delivery, error) {
	endpoint, err := getEndpoint(ctx, s.DB, req.GetId())
	if err != nil {
		return nil, err
	}
	return getDelivery(ctx, s.DB, endpoint, req.GetDeliveryId())
}

func getDelivery(ctx context.Context, q *db.Queries, endpoint db.Endpoint, id string) (*webhookv1.Delivery, error) {
	row, err := q.GetDelivery(ctx, db.GetDeliveryParams{CommunityID: endpoint.CommunityID, EndpointID: endpoint.ID, ID: id})
	if err != nil {
		return nil, database.OrMissing(err, "delivery")
	}
	shown, err := withAttempts(ctx, q, endpoint, db.ListDeliveriesRow{
		ID:        row.ID,
		EventID:   row.EventID,
		EventType: row.EventType,
		RequestID: row.RequestID,
		Status:    row.Status,
		DueAt:     row.DueAt,
		CreatedAt: row.CreatedAt,
	})
	if err != nil {
		return nil, err
	}
	body, err := delivery.Format(endpoint.Format, row.Body)
	shown[0].Body = new(string(body))
	return shown[0], err
}

func withAttempts(
	ctx context.Context, q *db.Queries, endpoint db.Endpoint, rows ...db.ListDeliveriesRow,
) (deliveries []*webhookv1.Delivery, err error) {
	byID := map[string]*webhookv1.Delivery{}
	for _, row := range rows {
		if row.DueAt != nil && row.DueAt.Before(endpoint.NotBefore) {
			row.DueAt = &endpoint.NotBefore
		}
		byID[row.ID] = &webhookv1.Delivery{
			Id: row.ID, EventId: row.EventID, EventType: row.EventType, RequestId: row.RequestID,
			Status: row.Status, NextAttemptAt: nullable.Timestamp(row.DueAt), CreatedAt: timestamppb.New(row.CreatedAt),
		}
		deliveries = append(deliveries, byID[row.ID])
	}
	attempts, err := q.ListAttempts(ctx, slices.Collect(maps.Keys(byID)))
	for _, row := range attempts {
		attempt := &webhookv1.Attempt{
			StartedAt:  timestamppb.New(row.StartedAt),
			DurationMs: row.DurationMS,
			Response:   row.Response,
			Error:      nullable.String(row.Error),
		}
		if row.StatusCode != nil {
			attempt.StatusCode = wrapperspb.Int32(*row.StatusCode)
		}
		byID[row.DeliveryID].Attempts = append(byID[row.DeliveryID].Attempts, attempt)
	}
	return deliveries, err
}
