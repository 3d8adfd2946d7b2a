package transfer

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func (s *Service) ListImportedArticles(
	ctx context.Context, req *communityv1.ListImportedArticlesRequest,
) (*communityv1.ListImportedArticlesResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	rows, err := db.New(s.writer.Pool).ListImportedArticles(ctx, db.ListImportedArticlesParams{
		CommunityID: authz.CallerFrom(ctx).CommunityID(),
		After:       page.After.ID.String(),
		AfterSource: page.After.Text,
		RowLimit:    page.Rows(),
	})
	list, next := paging.Cut(page, rows, func(row db.ListImportedArticlesRow) (*communityv1.ImportedArticle, paging.Key) {
		at := paging.ByID(row.ID)
		at.Text = row.Source // A restored article has several sources.
		return &communityv1.ImportedArticle{Id: row.ID, Slug: row.Slug, Title: row.Title, Source: row.Source, RecordId: row.SourceID}, at
	})
	return &communityv1.ListImportedArticlesResponse{Articles: list, NextCursor: next}, err
}

func (s *Service) FindImportedTopics(
	ctx context.Context, req *communityv1.FindImportedTopicsRequest,
) (*communityv1.FindImportedTopicsResponse, error) {
	rows, err := db.New(s.writer.Pool).FindImportedTopics(ctx, req.GetRecordIds(), authz.CallerFrom(ctx).CommunityID())
	found := &communityv1.FindImportedTopicsResponse{}
	for _, row := range rows {
		found.Topics = append(found.Topics, &communityv1.ImportedTopic{
			Source:    row.Source,
			RecordId:  row.SourceID,
			Revision:  row.Revision,
			Url:       row.SourceURL,
			CreatedAt: timestamppb.New(row.CreatedAt),
		})
	}
	return found, err
}
