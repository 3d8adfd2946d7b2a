package threads

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// maxRevisions of the longest posts fit in gRPC's default limit for a message.
const maxRevisions = 10

func (s *Service) ListRevisions(ctx context.Context, req *communityv1.ListRevisionsRequest) (*communityv1.ListRevisionsResponse, error) {
	req.Limit = new(cmp.Or(req.GetLimit(), maxRevisions))
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	text, err := access.PostOrArticle(ctx, s.DB, req.GetPostId())
	if err != nil {
		return nil, err
	}
	if err := access.CheckControls(ctx, s.DB, text.AuthorID, "Only its author or a moderator may see its revisions."); err != nil {
		return nil, err
	}
	rows, err := s.DB.ListRevisions(ctx, db.ListRevisionsParams{
		PostID:   text.ID,
		Before:   cmp.Or(page.After.Time, time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)),
		BeforeID: page.After.ID.String(),
		RowLimit: page.Rows(),
	})
	revisions, next := paging.Cut(page, rows, func(row db.ListRevisionsRow) (*communityv1.Revision, paging.Key) {
		return &communityv1.Revision{
			Title: row.Title, Content: row.Content, Writer: nullable.String(row.Writer), WrittenAt: timestamppb.New(row.WrittenAt),
		}, paging.At(row.WrittenAt, row.ID)
	})
	return &communityv1.ListRevisionsResponse{Revisions: revisions, NextCursor: next}, err
}
