package endpoints

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
	"github.com/hamlet/hamlet/services/webhook/internal/db"
)

const (
	maxEndpoints = 20
	// Each live secret adds a signature to every request.
	maxLiveSecrets = 10
)

func (s *Service) CreateWebhook(ctx context.Context, req *webhookv1.CreateWebhookRequest) (*webhookv1.Webhook, error) {
	types := req.GetEvents()
	if len(types) == 0 && !slices.Contains(req.GetUpdateMask().GetPaths(), "events") {
		types = []string{"*"}
	}
	if err := s.Policy.CheckURL(req.GetUrl()); err != nil {
		return nil, err
	}
	types, err := checkTypes(types)
	if err != nil {
		return nil, err
	}
	caller := authz.CallerFrom(ctx)
	id := events.NewID()
	categories, err := checkCategories(caller, req.GetCategories(), nil)
	if err != nil {
		return nil, err
	}
	secret, sealed := s.Box.New(id)
	var endpoint db.Endpoint
	err = s.commit(ctx, func(tx pgx.Tx) (_ []*eventsv1.Event, err error) {
		q := db.New(tx)
		if err := q.LockCommunity(ctx, caller.CommunityID()); err != nil {
			return nil, err
		}
		count, err := q.CountEndpoints(ctx, caller.CommunityID())
		if err != nil {
			return nil, err
		}
		if count >= maxEndpoints {
			return nil, apierr.New(apierr.InvalidRequest, "A community has at most %d webhooks.", maxEndpoints)
		}
		// CreatedAt is compared with event times, so it comes from a service's clock as they do, and not from the database's.
		endpoint, err = q.InsertEndpoint(ctx, db.InsertEndpointParams{
			ID: id, CommunityID: caller.CommunityID(), CommunitySlug: caller.CommunitySlug(),
			URL: req.GetUrl(), Description: req.GetDescription(), Events: types, Categories: categories, CreatedAt: time.Now(),
			Format: cmp.Or(req.GetFormat(), "standard"),
		})
		if err != nil {
			return nil, err
		}
		created := details{"host": hostOf(endpoint.URL), "events": strings.Join(types, ","), "categories": strings.Join(categories, ",")}
		return auditEvent(ctx, "webhook.created", id, created), q.AddSecret(ctx, id, sealed)
	})
	webhook := toProto(endpoint, db.CountBacklogRow{})
	webhook.Secret = &secret
	return webhook, err
}

func (s *Service) ListWebhooks(ctx context.Context, req *webhookv1.ListWebhooksRequest) (*webhookv1.ListWebhooksResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.ListEndpoints(ctx, db.ListEndpointsParams{
		CommunityID: authz.CallerFrom(ctx).CommunityID(),
		After:       page.After.ID.String(),
		RowLimit:    page.Rows(),
	})
	if err != nil {
		return nil, err
	}
	list, next := paging.Cut(page, rows, func(endpoint db.Endpoint) (*webhookv1.Webhook, paging.Key) {
		backlog, countErr := s.DB.CountBacklog(ctx, endpoint.ID)
		err = cmp.Or(err, countErr)
		return toProto(endpoint, backlog), paging.ByID(endpoint.ID)
	})
	return &webhookv1.ListWebhooksResponse{Webhooks: list, NextCursor: next}, err
}

func (s *Service) GetWebhook(ctx context.Context, req *webhookv1.GetWebhookRequest) (*webhookv1.Webhook, error) {
	return getWebhook(ctx, s.DB, req.GetId())
}

func (s *Service) UpdateWebhook(ctx context.Context, req *webhookv1.UpdateWebhookRequest) (*webhookv1.Webhook, error) {
	err := s.change(ctx, req.GetId(), "webhook.updated", func(q *db.Queries, endpoint db.Endpoint) (details, error) {
		if err := etag.Check(req.GetVersion(), version(endpoint)); err != nil {
			return nil, err
		}
		changes, err := s.patch(authz.CallerFrom(ctx), &endpoint, req)
		if err != nil || len(changes) == 0 {
			return nil, err
		}
		return changes, q.Save(ctx, endpoint)
	})
	if err != nil {
		return nil, err
	}
	return getWebhook(ctx, s.DB, req.GetId())
}

// patch applies the request to the endpoint, and returns the changes. A new URL or status resets its failure state.
func (s *Service) patch(caller authz.Caller, endpoint *db.Endpoint, req *webhookv1.UpdateWebhookRequest) (details, error) {
	changes := details{}
	if req.Url != nil && req.GetUrl() != endpoint.URL {
		if err := s.Policy.CheckURL(req.GetUrl()); err != nil {
			return nil, err
		}
		endpoint.URL = req.GetUrl()
		endpoint.FailingSince = nil
		changes["host"] = hostOf(req.GetUrl())
	}
	if len(req.GetEvents()) > 0 || slices.Contains(req.GetUpdateMask().GetPaths(), "events") {
		types, err := checkTypes(req.GetEvents())
		if err != nil {
			return nil, err
		}
		if !slices.Equal(types, endpoint.Events) {
			endpoint.Events = types
			changes["events"] = strings.Join(types, ",")
		}
	}
	if len(req.GetCategories()) > 0 || slices.Contains(req.GetUpdateMask().GetPaths(), "categories") {
		categories, err := checkCategories(caller, req.GetCategories(), endpoint.Categories)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(categories, endpoint.Categories) {
			endpoint.Categories = categories
			changes["categories"] = strings.Join(categories, ",")
		}
	}
	if req.Description != nil && req.GetDescription() != endpoint.Description {
		endpoint.Description = req.GetDescription()
		changes["description"] = "changed"
	}
	if req.Format != nil && req.GetFormat() != endpoint.Format {
		endpoint.Format = req.GetFormat()
		changes["format"] = endpoint.Format
	}
	status := "active"
	if req.GetPaused() {
		status = "paused"
	}
	if req.Paused != nil && status != endpoint.Status {
		endpoint.Status = status
		endpoint.DisabledReason = nil
		endpoint.FailingSince = nil
		changes["status"] = status
	}
	if changes["host"] != "" || changes["status"] != "" {
		endpoint.NotBefore = time.Time{}
	}
	return changes, nil
}

func (s *Service) DeleteWebhook(ctx context.Context, req *webhookv1.DeleteWebhookRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.change(ctx, req.GetId(), "webhook.deleted", func(q *db.Queries, endpoint db.Endpoint) (details, error) {
		return details{}, q.DeleteEndpoint(ctx, endpoint.CommunityID, endpoint.ID)
	})
}

func (s *Service) RotateSecret(ctx context.Context, req *webhookv1.RotateSecretRequest) (webhook *webhookv1.Webhook, err error) {
	err = s.change(ctx, req.GetId(), "webhook.secret_rotated", func(q *db.Queries, endpoint db.Endpoint) (_ details, err error) {
		webhook, err = getWebhook(ctx, q, endpoint.ID)
		if err != nil {
			return nil, err
		}
		live, err := q.CountLiveSecrets(ctx, endpoint.ID)
		if err != nil {
			return nil, err
		}
		if live >= maxLiveSecrets {
			return nil, apierr.New(apierr.Conflict,
				"This webhook already has %d valid secrets. Wait for the oldest to expire, 24 hours after it was rotated.", live)
		}
		secret, sealed := s.Box.New(endpoint.ID)
		webhook.Secret = &secret
		return details{}, q.AddSecret(ctx, endpoint.ID, sealed)
	})
	return webhook, err
}

func getEndpoint(ctx context.Context, q *db.Queries, id string) (db.Endpoint, error) {
	endpoint, err := q.GetEndpoint(ctx, authz.CallerFrom(ctx).CommunityID(), id)
	return endpoint, database.OrMissing(err, "webhook")
}

func getWebhook(ctx context.Context, q *db.Queries, id string) (*webhookv1.Webhook, error) {
	endpoint, err := getEndpoint(ctx, q, id)
	if err != nil {
		return nil, err
	}
	backlog, err := q.CountBacklog(ctx, id)
	return toProto(endpoint, backlog), err
}

func toProto(endpoint db.Endpoint, backlog db.CountBacklogRow) *webhookv1.Webhook {
	return &webhookv1.Webhook{
		Id:             endpoint.ID,
		Url:            endpoint.URL,
		Description:    endpoint.Description,
		Events:         endpoint.Events,
		Status:         endpoint.Status,
		DisabledReason: nullable.String(endpoint.DisabledReason),
		FailingSince:   nullable.Timestamp(endpoint.FailingSince),
		PendingCount:   backlog.Pending,
		RetryingCount:  backlog.Retrying,
		FailedCount:    backlog.Failed,
		WaitingUntil:   nullable.Timestamp(waitingUntil(endpoint)),
		CreatedAt:      timestamppb.New(endpoint.CreatedAt),
		Categories:     endpoint.Categories,
		Format:         endpoint.Format,
		Version:        version(endpoint),
	}
}

// waitingUntil returns when the wait for an overloaded receiver ends, or nil if there is none.
func waitingUntil(e db.Endpoint) *time.Time {
	if time.Until(e.NotBefore) < time.Second {
		return nil
	}
	return &e.NotBefore
}

func version(e db.Endpoint) string {
	return etag.Of(e.ID, e.URL, e.Description, strings.Join(e.Events, ","), strings.Join(e.Categories, ","), e.Format, e.Status)
}
