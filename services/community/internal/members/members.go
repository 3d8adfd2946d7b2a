// Package members implements MemberService and BanService: a community's members, roles and bans.
package members

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/offboarding"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements MemberService and BanService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Site   links.Site
}

func (s *Service) PutMember(ctx context.Context, req *communityv1.PutMemberRequest) (*communityv1.Member, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Member, error) {
		caller := tx.Caller
		if req.GetUserId() != caller.GetActorId() && !caller.ManagesMembers() {
			return nil, apierr.New(apierr.Forbidden, "Only an admin may change another member.")
		}
		existing, err := tx.GetMember(ctx, caller.CommunityID(), req.GetUserId())
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			err = addMember(ctx, tx, req.GetUserId(), max(authz.ParseRole(req.GetRole()), authz.Member), req.GetVersion())
		case err == nil:
			err = changeRole(ctx, tx, existing.Member, req.GetRole(), req.GetVersion())
		}
		if err != nil {
			return nil, err
		}
		return getMember(ctx, tx.Queries, req.GetUserId())
	})
}

func (s *Service) UpdateMember(ctx context.Context, req *communityv1.UpdateMemberRequest) (*communityv1.Member, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Member, error) {
		existing, err := tx.GetMember(ctx, tx.Caller.CommunityID(), req.GetUserId())
		if err != nil {
			return nil, database.OrMissing(err, "member")
		}
		if err := changeRole(ctx, tx, existing.Member, req.GetRole(), req.GetVersion()); err != nil {
			return nil, err
		}
		return getMember(ctx, tx.Queries, req.GetUserId())
	})
}

func (s *Service) RemoveMember(ctx context.Context, req *communityv1.RemoveMemberRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		caller := tx.Caller
		id := req.GetUserId()
		if id != caller.GetActorId() && !caller.ManagesMembers() {
			return apierr.New(apierr.Forbidden, "Only an admin may remove another member.")
		}
		row, err := tx.GetMember(ctx, caller.CommunityID(), id)
		if err != nil {
			return database.OrMissing(err, "member")
		}
		if err := checkRank(caller, row.Member); err != nil && !caller.GetOperator() {
			return err
		}
		if err := checkNotLastOwner(ctx, tx, row.Member); err != nil {
			return err
		}
		subject := &eventsv1.Subject{Id: id, Title: row.Name, Url: s.Site.Profile(caller.CommunitySlug(), id)}
		tx.Announce(ctx, eventtype.MemberLeft, subject, write.Details{"former_role": row.Member.Role})
		if err := tx.LeaveAllGroups(ctx, caller.CommunityID(), id); err != nil {
			return err
		}
		if err := offboarding.Person(ctx, tx, id); err != nil {
			return err
		}
		if err := tx.DeleteWatches(ctx, id, caller.CommunityID()); err != nil {
			return err
		}
		return tx.DeleteMember(ctx, caller.CommunityID(), id)
	})
}

func addMember(ctx context.Context, tx *write.Tx, userID string, role apiv1.Role, version string) error {
	switch {
	case tx.Caller.GetOperator():
	case userID != tx.Caller.GetActorId():
		return apierr.New(apierr.Forbidden, "An admin cannot add someone who has not asked to join. Send them an invitation.")
	case role > authz.Member:
		return apierr.New(apierr.Forbidden, `You can join only with the role "member".`)
	}
	if err := etag.Check(version, etag.None); err != nil {
		return err
	}
	user, err := tx.GetUser(ctx, userID)
	if err != nil {
		return database.OrMissing(err, "user")
	}
	return tx.Admit(ctx, userID, user.Actor.Name, role)
}

func changeRole(ctx context.Context, tx *write.Tx, member db.Member, name, version string) error {
	if err := etag.Check(version, memberVersion(member)); err != nil {
		return err
	}
	if name == "" || name == member.Role {
		return tx.Unchanged()
	}
	role := authz.ParseRole(name)
	if !tx.Caller.GetOperator() {
		if !tx.Caller.AtLeast(authz.Admin) {
			return apierr.New(apierr.Forbidden, "Only an admin may change a role.")
		}
		if err := tx.Caller.CheckGrant(role); err != nil {
			return err
		}
		if err := checkRank(tx.Caller, member); err != nil {
			return err
		}
	}
	if err := checkNotLastOwner(ctx, tx, member); err != nil {
		return err
	}
	tx.Audit(ctx, "member.updated", member.UserID, write.Details{"role": authz.RoleName(role), "former_role": member.Role})
	return tx.SetMemberRole(ctx, db.SetMemberRoleParams{CommunityID: member.CommunityID, UserID: member.UserID, Role: authz.RoleName(role)})
}
