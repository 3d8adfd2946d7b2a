// Package audit implements AuditService, and stores the audit entries of the other services.
package audit

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements AuditService.
type Service struct {
	Pool *pgxpool.Pool
	Site links.Site
}

// Record makes the entry for another service's event, unless its community has been deleted.
func (s *Service) Record(ctx context.Context, event *eventsv1.Event) error {
	err := pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if _, err := db.New(tx).LockCommunityShared(ctx, event.GetCommunityId()); err != nil {
			return err
		}
		return write.StoreAuditEntry(ctx, db.New(tx), event)
	})
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return fmt.Errorf("record an audit entry: %w", err)
	}
	return nil
}

func (s *Service) ListAuditEntries(
	ctx context.Context, req *communityv1.ListAuditEntriesRequest,
) (*communityv1.ListAuditEntriesResponse, error) {
	return s.list(ctx, new(authz.CallerFrom(ctx).CommunityID()), req)
}

func (s *Service) ListInstallationAuditEntries(
	ctx context.Context, req *communityv1.ListInstallationAuditEntriesRequest,
) (*communityv1.ListAuditEntriesResponse, error) {
	return s.list(ctx, nil, req)
}

type filters interface {
	paging.Request
	GetRequestId() string
	GetActorId() string
	GetKeyId() string
	GetTargetId() string
	GetTransport() string
	GetAction() string
	GetSince() string
	GetUntil() string
}

func (s *Service) list(ctx context.Context, communityID *string, req filters) (*communityv1.ListAuditEntriesResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	since, err := input.OptionalTime("since", req.GetSince())
	if err != nil {
		return nil, err
	}
	until, err := input.OptionalTime("until", req.GetUntil())
	if err != nil {
		return nil, err
	}
	rows, err := db.New(s.Pool).ListAuditEntries(ctx, db.ListAuditEntriesParams{
		CommunityID: communityID,
		RequestID:   nullable.IfSet(req.GetRequestId()),
		ActorID:     nullable.IfSet(req.GetActorId()),
		KeyID:       nullable.IfSet(req.GetKeyId()),
		TargetID:    nullable.IfSet(req.GetTargetId()),
		Transport:   nullable.IfSet(req.GetTransport()),
		Action:      nullable.IfSet(req.GetAction()),
		Since:       since,
		Until:       until,
		Before:      page.Before(),
		BeforeID:    page.After.ID.String(),
		RowLimit:    page.Rows(),
	})
	if err != nil {
		return nil, err
	}
	entries, next := paging.Cut(page, rows, func(row db.AuditEntry) (*communityv1.AuditEntry, paging.Key) {
		return show(row), paging.At(row.CreatedAt, row.ID)
	})
	return &communityv1.ListAuditEntriesResponse{Entries: entries, NextCursor: next}, s.addNames(ctx, communityID, entries)
}

func show(row db.AuditEntry) *communityv1.AuditEntry {
	entry := &communityv1.AuditEntry{
		Id:               row.ID,
		Action:           row.Action,
		TargetId:         row.TargetID,
		Details:          row.Details,
		KeyId:            nullable.String(row.KeyID),
		Transport:        row.Transport,
		RequestId:        row.RequestID,
		FollowsRequestId: nullable.String(row.FollowsRequestID),
		CreatedAt:        timestamppb.New(row.CreatedAt),
	}
	if row.ActorID != nil {
		entry.Actor = &eventsv1.Actor{Id: *row.ActorID, Kind: row.ActorKind, Name: row.ActorName}
	}
	if row.ApprovedByID != nil {
		entry.ApprovedBy = &eventsv1.Actor{Id: *row.ApprovedByID, Kind: "person", Name: row.ApprovedByName}
	}
	return entry
}
