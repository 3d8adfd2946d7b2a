package members

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/offboarding"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) PutBan(ctx context.Context, req *communityv1.PutBanRequest) (*communityv1.Ban, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Ban, error) {
		caller := tx.Caller
		id := req.GetUserId()
		if err := checkBannable(ctx, tx, id); err != nil {
			return nil, err
		}
		if err := checkBanVersion(ctx, tx, id, req.GetVersion()); err != nil {
			return nil, err
		}
		err := tx.PutBan(ctx, db.PutBanParams{
			CommunityID: caller.CommunityID(),
			UserID:      id,
			Reason:      req.GetReason(),
			Until:       nullable.Time(req.GetUntil()),
			BannedBy:    caller.GetActorId(),
		})
		if err != nil {
			return nil, err
		}
		ban, err := getBan(ctx, tx.Queries, id)
		if err != nil {
			return nil, err
		}
		details := write.Details{}
		if req.GetUntil() != nil {
			details["until"] = req.GetUntil().AsTime().Format(time.RFC3339)
		}
		subject := &eventsv1.Subject{
			Id:      id,
			Title:   ban.GetName(),
			Url:     s.Site.Profile(caller.CommunitySlug(), id),
			Content: req.GetReason(),
		}
		tx.Announce(ctx, eventtype.MemberBanned, subject, details)
		return ban, offboarding.Person(ctx, tx, id)
	})
}

func checkBanVersion(ctx context.Context, tx *write.Tx, userID, sent string) error {
	ban, err := getBan(ctx, tx.Queries, userID)
	if apierr.Is(err, apierr.NotFound) {
		return etag.Check(sent, etag.None)
	}
	if err != nil {
		return err
	}
	return etag.Check(sent, ban.GetVersion())
}

func (s *Service) LiftBan(ctx context.Context, req *communityv1.LiftBanRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		if _, err := getBan(ctx, tx.Queries, req.GetUserId()); err != nil {
			return err
		}
		if err := checkBannable(ctx, tx, req.GetUserId()); err != nil {
			return err
		}
		tx.Audit(ctx, "member.unbanned", req.GetUserId(), nil)
		return tx.DeleteBan(ctx, tx.Caller.CommunityID(), req.GetUserId())
	})
}

// checkBannable fails unless the caller may set or lift this person's ban.
func checkBannable(ctx context.Context, tx *write.Tx, userID string) error {
	target, err := tx.GetProfile(ctx, tx.Caller.CommunityID(), userID)
	switch {
	case err != nil:
		return database.OrMissing(err, "user")
	case target.Actor.Kind != "person":
		return apierr.Invalid("user_id", "must be a person's; an agent is disabled instead")
	case userID == tx.Caller.GetActorId():
		return apierr.New(apierr.Forbidden, "You cannot ban yourself.")
	}
	member := db.Member{CommunityID: tx.Caller.CommunityID(), UserID: userID, Role: nullable.OrZero(target.MemberRole)}
	if err := checkRank(tx.Caller, member); err != nil {
		return err
	}
	return checkNotLastOwner(ctx, tx, member)
}

func (s *Service) ListBans(ctx context.Context, req *communityv1.ListBansRequest) (*communityv1.ListBansResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.ListBans(ctx, db.ListBansParams{
		CommunityID: authz.CallerFrom(ctx).CommunityID(),
		After:       page.After.ID.String(),
		RowLimit:    page.Rows(),
	})
	bans, next := paging.Cut(page, rows, func(row db.ListBansRow) (*communityv1.Ban, paging.Key) {
		return showBan(db.GetBanRow(row)), paging.ByID(row.CurrentBan.UserID)
	})
	return &communityv1.ListBansResponse{Bans: bans, NextCursor: next}, err
}

func (s *Service) GetBan(ctx context.Context, req *communityv1.GetBanRequest) (*communityv1.Ban, error) {
	return getBan(ctx, s.DB, req.GetUserId())
}

func getBan(ctx context.Context, q *db.Queries, userID string) (*communityv1.Ban, error) {
	row, err := q.GetBan(ctx, authz.CallerFrom(ctx).CommunityID(), userID)
	return showBan(row), database.OrMissing(err, "ban")
}

func showBan(row db.GetBanRow) *communityv1.Ban {
	ban := row.CurrentBan
	return &communityv1.Ban{
		Id:           ban.UserID,
		Name:         row.Name,
		Reason:       ban.Reason,
		Until:        nullable.Timestamp(ban.Until),
		BannedBy:     ban.BannedBy,
		BannedByName: row.BannedByName,
		CreatedAt:    timestamppb.New(ban.CreatedAt),
		Version:      etag.Of(ban.UserID, ban.Reason, etag.Time(ban.Until), etag.Time(&ban.CreatedAt)),
	}
}
