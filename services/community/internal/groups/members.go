package groups

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) PutGroupMember(ctx context.Context, req *communityv1.PutGroupMemberRequest) (*communityv1.GroupMember, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.GroupMember, error) {
		group, err := find(ctx, tx.Queries, req.GetSlug())
		if err != nil {
			return nil, err
		}
		who, err := tx.GetProfile(ctx, group.CommunityID, req.GetUserId())
		if err != nil {
			return nil, database.OrMissing(err, "member or agent")
		}
		if who.MemberRole == nil && who.AgentRole == nil {
			return nil, apierr.Missing("member or agent")
		}
		if who.Actor.OwnerID != nil {
			return nil, apierr.Invalid("user_id", "must not be a personal agent's, which has its owner's groups")
		}
		added, err := tx.InsertGroupMember(ctx, db.InsertGroupMemberParams{
			CommunityID: group.CommunityID,
			GroupID:     group.ID,
			ActorID:     who.Actor.ID,
		})
		if err != nil {
			return nil, err
		}
		if added == 0 {
			return showMember(who.Actor), tx.Unchanged()
		}
		tx.Audit(ctx, "group.member_added", group.ID, write.Details{"user_id": who.Actor.ID})
		return showMember(who.Actor), nil
	})
}

func (s *Service) ListGroupMembers(
	ctx context.Context, req *communityv1.ListGroupMembersRequest,
) (*communityv1.ListGroupMembersResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	group, err := find(ctx, s.DB, req.GetSlug())
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.ListGroupMembers(ctx, db.ListGroupMembersParams{
		CommunityID: group.CommunityID, GroupID: group.ID, After: page.After.ID.String(), RowLimit: page.Rows(),
		ProviderGroups: group.ProviderGroups,
	})
	list, next := paging.Cut(page, rows, func(row db.ListGroupMembersRow) (*communityv1.GroupMember, paging.Key) {
		member := showMember(row.Actor)
		member.FromProvider = row.FromProvider
		return member, paging.ByID(row.Actor.ID)
	})
	return &communityv1.ListGroupMembersResponse{Members: list, NextCursor: next}, err
}

func (s *Service) RemoveGroupMember(ctx context.Context, req *communityv1.RemoveGroupMemberRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		group, err := find(ctx, tx.Queries, req.GetSlug())
		if err != nil {
			return err
		}
		tx.Audit(ctx, "group.member_removed", group.ID, write.Details{"user_id": req.GetUserId()})
		_, err = tx.DeleteGroupMember(ctx, db.DeleteGroupMemberParams{
			CommunityID: group.CommunityID,
			GroupID:     group.ID,
			ActorID:     req.GetUserId(),
		})
		if errors.Is(err, pgx.ErrNoRows) {
			return explainNotAdded(ctx, tx, group, req.GetUserId())
		}
		return err
	})
}

// explainNotAdded returns the error for removing someone whom no admin added.
func explainNotAdded(ctx context.Context, tx *write.Tx, group db.Group, userID string) error {
	fromProvider, err := tx.IsInProviderGroups(ctx, db.IsInProviderGroupsParams{
		CommunityID: group.CommunityID, UserID: userID, ProviderGroups: group.ProviderGroups,
	})
	switch {
	case err != nil:
		return err
	case fromProvider:
		return apierr.New(apierr.Conflict, "They are in this group through the single sign-on provider. Take them out of its group there.")
	default:
		return apierr.Missing("member of the group")
	}
}

func showMember(actor db.Actor) *communityv1.GroupMember {
	return &communityv1.GroupMember{Id: actor.ID, Name: actor.Label, Kind: actor.Kind}
}
