// Package members implements MemberService: who belongs to a community, and their profiles.
package members

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/database"
	"github.com/hamlet/hamlet/internal/links"
	"github.com/hamlet/hamlet/internal/paging"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements MemberService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Site   links.Site
}

func (s *Service) PutMember(ctx context.Context, req *communityv1.PutMemberRequest) (*communityv1.Member, error) {
	role := authz.ParseRole(req.GetRole())
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Member, error) {
		caller := tx.Caller
		if req.GetUserId() != caller.GetActorId() && !caller.AtLeast(authz.Admin) && !caller.GetOperator() {
			return nil, apierr.New(apierr.Forbidden, "Only an admin may change another member.")
		}
		existing, err := tx.GetMember(ctx, caller.CommunityID(), req.GetUserId())
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			err = addMember(ctx, tx, req.GetUserId(), max(role, authz.Member))
		case err == nil && req.GetRole() != "" && req.GetRole() != existing.Member.Role:
			err = changeRole(ctx, tx, existing.Member, role)
		}
		if err != nil {
			return nil, err
		}
		member, err := tx.GetMember(ctx, caller.CommunityID(), req.GetUserId())
		return showMember(caller, member), err
	})
}

func addMember(ctx context.Context, tx *write.Tx, userID string, role apiv1.Role) error {
	switch {
	case tx.Caller.GetOperator():
	case userID != tx.Caller.GetActorId():
		return apierr.New(apierr.Forbidden, "An admin cannot add someone who has not asked to join. Send them an invitation.")
	case role > authz.Member:
		return apierr.New(apierr.Forbidden, `You can join only with the role "member".`)
	}
	user, err := tx.GetUser(ctx, userID)
	if err != nil {
		return database.OrMissing(err, "user")
	}
	return tx.Admit(ctx, userID, user.Actor.Name, role)
}

func changeRole(ctx context.Context, tx *write.Tx, member db.Member, role apiv1.Role) error {
	if !tx.Caller.GetOperator() {
		if !tx.Caller.AtLeast(authz.Admin) {
			return apierr.New(apierr.Forbidden, "Only an admin may change a role.")
		}
		if err := errors.Join(checkGrant(tx.Caller, role), checkRank(tx.Caller, member)); err != nil {
			return err
		}
	}
	if err := keepAnOwner(ctx, tx, member); err != nil {
		return err
	}
	tx.Audit(ctx, "member.updated", member.UserID, write.Details{"role": authz.RoleName(role), "former_role": member.Role})
	return tx.SetMemberRole(ctx, db.SetMemberRoleParams{CommunityID: member.CommunityID, UserID: member.UserID, Role: authz.RoleName(role)})
}

func (s *Service) ListMembers(ctx context.Context, req *communityv1.ListMembersRequest) (*communityv1.ListMembersResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	caller := authz.CallerFrom(ctx)
	rows, err := s.DB.ListMembers(ctx, db.ListMembersParams{CommunityID: caller.CommunityID(), After: page.After.ID.String(), RowLimit: page.Rows()})
	list, next := paging.Cut(page, rows, func(row db.ListMembersRow) (*communityv1.Member, paging.Key) {
		return showMember(caller, db.GetMemberRow(row)), paging.ByID(row.Member.UserID)
	})
	return &communityv1.ListMembersResponse{Members: list, NextCursor: next}, err
}

func showMember(caller authz.Caller, row db.GetMemberRow) *communityv1.Member {
	shown := &communityv1.Member{Id: row.Member.UserID, Name: row.Name, Role: row.Member.Role, JoinedAt: timestamppb.New(row.Member.JoinedAt)}
	if maySeeEmail(caller, row.Member.UserID) {
		shown.Email = wrapperspb.String(row.Email)
	}
	return shown
}

// maySeeEmail is about a member's address. A non-member's is shown to nobody.
func maySeeEmail(caller authz.Caller, memberID string) bool {
	return caller.GetActorId() == memberID || caller.AtLeast(authz.Moderator) || slices.Contains(caller.GetScopes(), "user:read")
}
