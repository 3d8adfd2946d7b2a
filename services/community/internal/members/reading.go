package members

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func (s *Service) GetMember(ctx context.Context, req *communityv1.GetMemberRequest) (*communityv1.Member, error) {
	return getMember(ctx, s.DB, req.GetUserId())
}

func getMember(ctx context.Context, q *db.Queries, id string) (*communityv1.Member, error) {
	caller := authz.CallerFrom(ctx)
	row, err := q.GetMember(ctx, caller.CommunityID(), id)
	return showMember(caller, row), database.OrMissing(err, "member")
}

func (s *Service) ListMembers(ctx context.Context, req *communityv1.ListMembersRequest) (*communityv1.ListMembersResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	caller := authz.CallerFrom(ctx)
	rows, err := s.DB.ListMembers(ctx, db.ListMembersParams{
		CommunityID: caller.CommunityID(),
		Pattern:     database.Containing(req.GetQuery()),
		ByEmail:     maySeeEmails(caller),
		After:       page.After.ID.String(),
		RowLimit:    page.Rows(),
	})
	list, next := paging.Cut(page, rows, func(row db.ListMembersRow) (*communityv1.Member, paging.Key) {
		return showMember(caller, db.GetMemberRow(row)), paging.ByID(row.Member.UserID)
	})
	return &communityv1.ListMembersResponse{Members: list, NextCursor: next}, err
}

func showMember(caller authz.Caller, row db.GetMemberRow) *communityv1.Member {
	shown := &communityv1.Member{
		Id:          row.Member.UserID,
		Name:        row.Name,
		Handle:      row.Handle,
		Role:        row.Member.Role,
		JoinedAt:    timestamppb.New(row.Member.JoinedAt),
		Deactivated: row.Deactivated,
		Version:     memberVersion(row.Member),
	}
	if maySeeEmail(caller, row.Member.UserID) {
		shown.Email = nullable.String(nullable.IfSet(row.Email))
	}
	return shown
}

func memberVersion(member db.Member) string {
	return etag.Of(member.UserID, member.Role, etag.Time(&member.JoinedAt))
}

// maySeeEmail applies to members only. A non-member's address is never shown.
func maySeeEmail(caller authz.Caller, memberID string) bool {
	return caller.PrincipalID() == memberID || maySeeEmails(caller)
}

func maySeeEmails(caller authz.Caller) bool {
	if caller.IsPersonalAgent() {
		return caller.GetOwnerRole() >= authz.Moderator && caller.HasScope("user:read")
	}
	return caller.AtLeast(authz.Moderator) || caller.HasScope("user:read")
}
