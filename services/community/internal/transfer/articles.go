package transfer

import (
	"context"

	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/events"
	"github.com/hamlet/hamlet/internal/nullable"
	"github.com/hamlet/hamlet/internal/paging"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func (s *Service) ListImportedArticles(ctx context.Context, req *communityv1.ListImportedArticlesRequest) (*communityv1.ListImportedArticlesResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	rows, err := db.New(s.writer.Pool).ListImportedArticles(ctx, db.ListImportedArticlesParams{
		CommunityID: authz.CallerFrom(ctx).CommunityID(), After: page.After.ID.String(), RowLimit: page.Rows(),
	})
	list, next := paging.Cut(page, rows, func(row db.ListImportedArticlesRow) (*communityv1.ImportedArticle, paging.Key) {
		return &communityv1.ImportedArticle{Id: row.ID, Slug: row.Slug, Title: row.Title, Source: row.Source, RecordId: row.SourceID}, paging.ByID(row.ID)
	})
	return &communityv1.ListImportedArticlesResponse{Articles: list, NextCursor: next}, err
}

func (b *batch) createArticle(article *communityv1.ArticleRecord, restricted bool) (string, error) {
	categoryID, err := b.findCategory(article.GetCategoryId(), article.GetCategory())
	if err != nil {
		return "", err
	}
	if err := b.checkPlace(categoryID, restricted); err != nil {
		return "", err
	}
	authorID, err := b.find(key{authorKind, article.GetAuthorId()}, "its author")
	if err != nil {
		return "", err
	}
	id := events.NewID()
	b.newArticles = append(b.newArticles, db.CopyArticlesParams{
		ID: id, CommunityID: b.tx.Caller.CommunityID(), CategoryID: nullable.IfSet(categoryID), AuthorID: authorID,
		Slug: article.GetSlug(), Title: article.GetTitle(), Content: article.GetContent(),
		CreatedAt: b.orNow(article.GetCreatedAt()), UpdatedAt: b.orNow(article.GetUpdatedAt()), Version: b.tx.Version(),
	})
	return id, nil
}

// followArticle does to a stored article what its source has done. It stays
// where a moderator has moved it, and deleted if a moderator has deleted it.
func (b *batch) followArticle(ctx context.Context, own key, record *communityv1.Record) (outcome status, err error) {
	earlier, removing := b.imported[own], record.GetArticleRemoval() != nil
	if removing == earlier.removed && (removing || earlier.revision == record.GetRevision()) {
		return unchanged, nil
	}
	communityID, article := b.tx.Caller.CommunityID(), record.GetArticle()
	current, err := b.tx.FindArticlePlace(ctx, communityID, earlier.id)
	switch {
	case err != nil:
	case current.DeletedAt != nil && removing:
		return unchanged, nil
	case removing:
		outcome, err = removed, b.tx.DeleteArticle(ctx, db.DeleteArticleParams{CommunityID: communityID, ID: earlier.id, Version: b.tx.Version()})
	case earlier.removed:
		var categoryID string
		if categoryID, err = b.findCategory(article.GetCategoryId(), article.GetCategory()); err == nil {
			outcome, err = created, b.reviseArticle(ctx, earlier.id, categoryID, record)
		}
	case current.DeletedAt != nil:
		err = refusal("its article has been deleted here")
	default:
		outcome, err = updated, b.reviseArticle(ctx, earlier.id, nullable.OrZero(current.CategoryID), record)
	}
	if err != nil {
		return skipped, err
	}
	b.imported[own] = target{id: earlier.id, revision: record.GetRevision(), stored: true, removed: removing}
	return outcome, b.tx.ReviseImportedArticle(ctx, db.ReviseImportedArticleParams{
		CommunityID: communityID, TargetID: earlier.id, Revision: record.GetRevision(), Removed: removing,
	})
}

func (b *batch) reviseArticle(ctx context.Context, id, categoryID string, record *communityv1.Record) error {
	if err := b.checkPlace(categoryID, record.GetRestricted()); err != nil {
		return err
	}
	article := record.GetArticle()
	return b.tx.ReviseArticle(ctx, db.ReviseArticleParams{
		CommunityID: b.tx.Caller.CommunityID(), ID: id, CategoryID: nullable.IfSet(categoryID),
		Title: article.GetTitle(), Content: article.GetContent(), UpdatedAt: b.orNow(article.GetUpdatedAt()), Version: b.tx.Version(),
	})
}
