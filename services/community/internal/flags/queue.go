package flags

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/text/hidden"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) ListFlags(ctx context.Context, req *communityv1.ListFlagsRequest) (*communityv1.ListFlagsResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	caller := authz.CallerFrom(ctx)
	community := caller.CommunityID()
	var ids []string
	if req.GetStatus() == "open" {
		ids, err = s.DB.ListOpenFlagIDs(ctx, db.ListOpenFlagIDsParams{
			CommunityID: community,
			After:       page.After.ID.String(),
			RowLimit:    page.Rows(),
		})
	} else {
		ids, err = s.DB.ListNewestFlagIDs(ctx, db.ListNewestFlagIDsParams{
			CommunityID: community,
			Status:      nullable.IfSet(req.GetStatus()),
			Before:      cmp.Or(page.After.ID, uuid.Max).String(),
			RowLimit:    page.Rows(),
		})
	}
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.ListFlagsByID(ctx, community, ids)
	if err != nil {
		return nil, err
	}
	list := &communityv1.ListFlagsResponse{}
	list.Flags, list.NextCursor = paging.Cut(page, rows, func(row db.ListFlagsByIDRow) (*communityv1.Flag, paging.Key) {
		flag := show(row)
		if !req.GetBrief() {
			flag.Target = s.showTarget(caller.CommunitySlug(), row)
		}
		return flag, paging.ByID(row.Flag.ID)
	})
	list.OpenCount, err = s.DB.CountOpenFlags(ctx, community)
	return list, err
}

func (s *Service) GetFlag(ctx context.Context, req *communityv1.GetFlagRequest) (*communityv1.Flag, error) {
	return s.get(ctx, s.DB, req.GetId())
}

func (s *Service) ResolveFlag(ctx context.Context, req *communityv1.ResolveFlagRequest) (*communityv1.Flag, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Flag, error) {
		flag, err := s.get(ctx, tx.Queries, req.GetId())
		if err != nil {
			return nil, err
		}
		if flag.GetResolvedBy() != nil {
			return nil, apierr.New(apierr.Conflict, "%s has resolved this flag already.", flag.GetResolvedBy().GetValue())
		}
		err = tx.ResolveFlag(ctx, db.ResolveFlagParams{
			CommunityID: tx.Caller.CommunityID(), ID: flag.GetId(), Note: req.GetNote(), ResolvedBy: tx.Caller.GetActorId(),
		})
		if err != nil {
			return nil, err
		}
		subject := &eventsv1.Subject{
			Id:      flag.GetId(),
			Title:   flag.GetReason(),
			Content: req.GetNote(),
			Url:     s.Site.Flags(tx.Caller.CommunitySlug()),
		}
		if err := announce(ctx, tx, eventtype.FlagResolved, subject, flag.GetTargetType(), flag.GetTargetId()); err != nil {
			return nil, err
		}
		return s.get(ctx, tx.Queries, flag.GetId())
	})
}

func (s *Service) get(ctx context.Context, q *db.Queries, id string) (*communityv1.Flag, error) {
	caller := authz.CallerFrom(ctx)
	rows, err := q.ListFlagsByID(ctx, caller.CommunityID(), []string{id})
	if len(rows) == 0 {
		return nil, cmp.Or[error](err, apierr.Missing("flag"))
	}
	flag := show(rows[0])
	flag.Target = s.showTarget(caller.CommunitySlug(), rows[0])
	return flag, nil
}

func show(row db.ListFlagsByIDRow) *communityv1.Flag {
	flag := row.Flag
	return &communityv1.Flag{
		Id:         flag.ID,
		Status:     flag.Status,
		TargetType: flag.TargetType,
		TargetId:   flag.TargetID,
		Reason:     flag.Reason,
		Details:    flag.Details,
		Reporter:   row.Reporter,
		ReporterId: flag.ReporterID,
		CreatedAt:  timestamppb.New(flag.CreatedAt),
		ResolvedBy: nullable.String(row.Resolver),
		ResolvedAt: nullable.Timestamp(flag.ResolvedAt),
		Note:       flag.Note,
	}
}

func (s *Service) showTarget(community string, row db.ListFlagsByIDRow) *communityv1.FlagTarget {
	target := &communityv1.FlagTarget{
		Author:   row.Author,
		AuthorId: row.Flag.AuthorID,
		Title:    row.Title,
		Content:  row.Content,
		Deleted:  row.Deleted,
		Edited:   row.Edited,
	}
	addHidden := func(field string, pieces []hidden.Piece) {
		for _, found := range hidden.Count(pieces) {
			target.Hidden = append(target.Hidden, &communityv1.FlagTarget_HiddenText{
				Field: field,
				Kind:  string(found.Kind),
				Text:  found.Text,
				Count: found.Count,
			})
		}
	}
	addHidden("title", hidden.InText(row.Title))
	addHidden("content", hidden.InMarkdown(row.Content))
	id := row.Flag.TargetID
	switch {
	case row.Flag.TargetType == "user":
		target.Url = wrapperspb.String(s.Site.Profile(community, id))
	case row.ArticleSlug != nil:
		target.Url = wrapperspb.String(s.Site.Article(community, *row.ArticleSlug))
	case row.TopicID == nil:
	case *row.TopicID == id:
		target.Url = wrapperspb.String(s.Site.Topic(community, *row.Slug))
	default:
		target.Url = wrapperspb.String(s.Site.Reply(community, *row.Slug, id))
	}
	return target
}
