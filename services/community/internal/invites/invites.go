// Package invites implements InviteService: single-use invitation links.
package invites

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/admission"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/secret"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

const defaultTTL = 7 * 24 * time.Hour

// Service implements InviteService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Site   links.Site
	// SendsMail is false if this installation sends none.
	SendsMail bool
}

func (s *Service) CreateInvite(ctx context.Context, req *communityv1.CreateInviteRequest) (*communityv1.Invite, error) {
	if req.GetEmail() != "" && !s.SendsMail {
		return nil, apierr.New(apierr.Conflict, "This installation sends no mail. Leave the address out, and pass the link on yourself.")
	}
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Invite, error) {
		role := cmp.Or(req.GetRole(), "member")
		token := admission.NewToken()
		if err := tx.Caller.CheckGrant(authz.ParseRole(role)); err != nil {
			return nil, err
		}
		row, err := tx.InsertInvite(ctx, db.InsertInviteParams{
			ID:          events.NewID(),
			CommunityID: tx.Caller.CommunityID(),
			Hash:        secret.Hash(token),
			Role:        role,
			Email:       req.GetEmail(),
			CreatedBy:   tx.Caller.GetActorId(),
			ExpiresAt:   cmp.Or(req.GetExpiresAt(), timestamppb.New(time.Now().Add(defaultTTL))).AsTime(),
		})
		if err != nil {
			return nil, err
		}
		tx.Audit(ctx, "invite.created", row.ID, write.Details{"role": role})
		invite := show(db.GetInviteRow{Invite: row, InviterRole: new(authz.RoleName(tx.Caller.GetRole()))})
		if row.Email != "" { // The mail gets a token of its own, which then proves the address.
			return invite, tx.QueueInvitation(ctx, row.ID, row.Email)
		}
		invite.Token = &token
		invite.Url = new(s.Site.Invite(token))
		return invite, nil
	})
}

func (s *Service) ListInvites(ctx context.Context, req *communityv1.ListInvitesRequest) (*communityv1.ListInvitesResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.ListInvites(ctx, db.ListInvitesParams{
		CommunityID: authz.CallerFrom(ctx).CommunityID(), After: page.After.ID.String(), RowLimit: page.Rows(),
	})
	list, next := paging.Cut(page, rows, func(row db.ListInvitesRow) (*communityv1.Invite, paging.Key) {
		return show(db.GetInviteRow(row)), paging.ByID(row.Invite.ID)
	})
	return &communityv1.ListInvitesResponse{Invites: list, NextCursor: next}, err
}

func (s *Service) GetInvite(ctx context.Context, req *communityv1.GetInviteRequest) (*communityv1.Invite, error) {
	row, err := s.DB.GetInvite(ctx, authz.CallerFrom(ctx).CommunityID(), req.GetId())
	return show(row), database.OrMissing(err, "invitation")
}

func (s *Service) RevokeInvite(ctx context.Context, req *communityv1.RevokeInviteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		row, err := tx.GetInvite(ctx, tx.Caller.CommunityID(), req.GetId())
		if err != nil {
			return database.OrMissing(err, "invitation")
		}
		tx.Audit(ctx, "invite.revoked", row.Invite.ID, write.Details{"role": row.Invite.Role})
		return tx.DeleteInvite(ctx, row.Invite.CommunityID, row.Invite.ID)
	})
}

func (s *Service) PreviewInvite(ctx context.Context, req *communityv1.PreviewInviteRequest) (*communityv1.InviteOffer, error) {
	row, err := admission.FindInvite(ctx, s.DB, req.GetToken(), authz.CallerFrom(ctx).GetActorId())
	return admission.Offer(row), err
}

func (s *Service) AcceptInvite(ctx context.Context, req *communityv1.AcceptInviteRequest) (*communityv1.InviteOffer, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.InviteOffer, error) {
		return admission.Redeem(ctx, tx, req.GetToken(), tx.Caller.GetActorId(), tx.Caller.GetLabel())
	})
}

func show(row db.GetInviteRow) *communityv1.Invite {
	invite := row.Invite
	return &communityv1.Invite{
		Id:        invite.ID,
		Role:      invite.Role,
		Email:     invite.Email,
		CreatedBy: invite.CreatedBy,
		Usable:    admission.InviterMayGrant(invite, row.InviterRole),
		CreatedAt: timestamppb.New(invite.CreatedAt),
		ExpiresAt: timestamppb.New(invite.ExpiresAt),
	}
}
