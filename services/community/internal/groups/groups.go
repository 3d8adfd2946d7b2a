// Package groups implements GroupService: the sets of members and agents to which categories can be restricted.
package groups

import (
	"cmp"
	"context"
	"strings"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements GroupService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
}

func (s *Service) CreateGroup(ctx context.Context, req *communityv1.CreateGroupRequest) (*communityv1.Group, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Group, error) {
		group, err := tx.InsertGroup(ctx, db.InsertGroupParams{
			ID:             events.NewID(),
			CommunityID:    tx.Caller.CommunityID(),
			Slug:           req.GetSlug(),
			Name:           cmp.Or(req.GetName(), req.GetSlug()),
			ProviderGroups: write.Distinct(req.GetProviderGroups()),
		})
		if database.Violates(err, "groups_community_id_slug_key") {
			return nil, apierr.New(apierr.Conflict, "This community already has a group %q.", req.GetSlug())
		}
		if err != nil {
			return nil, err
		}
		details := write.Details{"slug": group.Slug}
		if len(group.ProviderGroups) > 0 {
			details["provider_groups"] = strings.Join(group.ProviderGroups, ",")
		}
		tx.Publishes(group.Name)
		tx.Audit(ctx, "group.created", group.ID, details)
		return show(group), nil
	})
}

func (s *Service) ListGroups(ctx context.Context, req *communityv1.ListGroupsRequest) (*communityv1.ListGroupsResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.ListGroups(ctx, db.ListGroupsParams{
		CommunityID: authz.CallerFrom(ctx).CommunityID(),
		After:       page.After.Text,
		RowLimit:    page.Rows(),
	})
	list, next := paging.Cut(page, rows, func(group db.Group) (*communityv1.Group, paging.Key) {
		return show(group), paging.Key{Text: group.Slug}
	})
	return &communityv1.ListGroupsResponse{Groups: list, NextCursor: next}, err
}

func (s *Service) GetGroup(ctx context.Context, req *communityv1.GetGroupRequest) (*communityv1.Group, error) {
	group, err := find(ctx, s.DB, req.GetSlug())
	return show(group), err
}

func (s *Service) UpdateGroup(ctx context.Context, req *communityv1.UpdateGroupRequest) (*communityv1.Group, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Group, error) {
		group, err := find(ctx, tx.Queries, req.GetSlug())
		if err != nil {
			return nil, err
		}
		if err := etag.Check(req.GetVersion(), show(group).GetVersion()); err != nil {
			return nil, err
		}
		changes := write.Details{}
		write.Set(changes, "name", &group.Name, req.Name)
		write.SetList(changes, "provider_groups", &group.ProviderGroups, req.GetProviderGroups(), req.GetUpdateMask())
		if len(changes) == 0 {
			return show(group), tx.Unchanged()
		}
		tx.Publishes(group.Name)
		tx.Audit(ctx, "group.updated", group.ID, changes)
		return show(group), tx.UpdateGroup(ctx, db.UpdateGroupParams{
			CommunityID:    group.CommunityID,
			ID:             group.ID,
			Name:           group.Name,
			ProviderGroups: group.ProviderGroups,
		})
	})
}

func (s *Service) DeleteGroup(ctx context.Context, req *communityv1.DeleteGroupRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		group, err := find(ctx, tx.Queries, req.GetSlug())
		if err != nil {
			return err
		}
		categories, err := tx.ListCategoriesOfGroup(ctx, group.CommunityID, group.ID)
		if err != nil {
			return err
		}
		if len(categories) > 0 {
			return apierr.New(apierr.Conflict,
				"These categories are restricted to the group, and could become open to all without it: %s. "+
					"Change them first.", strings.Join(categories, ", "))
		}
		tx.Audit(ctx, "group.deleted", group.ID, write.Details{"slug": group.Slug})
		return tx.DeleteGroup(ctx, group.CommunityID, group.ID)
	})
}

func find(ctx context.Context, q *db.Queries, slugOrID string) (db.Group, error) {
	group, err := q.GetGroup(ctx, authz.CallerFrom(ctx).CommunityID(), slugOrID)
	return group, database.OrMissing(err, "group")
}

func show(group db.Group) *communityv1.Group {
	return &communityv1.Group{
		Id:             group.ID,
		Slug:           group.Slug,
		Name:           group.Name,
		CreatedAt:      timestamppb.New(group.CreatedAt),
		Version:        etag.Of(group.ID, group.Name, strings.Join(group.ProviderGroups, "\n")),
		ProviderGroups: group.ProviderGroups,
	}
}
