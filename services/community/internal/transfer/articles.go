package transfer

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/slugs"
)

func (b *batch) createArticle(article *communityv1.ArticleRecord, restricted bool) (string, error) {
	categoryID, err := b.findCategory(article.GetCategoryId(), article.GetCategory())
	if err != nil {
		return "", err
	}
	if err := b.checkRestriction(categoryID, restricted); err != nil {
		return "", err
	}
	return b.createArticleIn(categoryID, article)
}

func (b *batch) createArticleIn(categoryID string, article *communityv1.ArticleRecord) (string, error) {
	authorID, err := b.find(key{authorKind, article.GetAuthorId()}, "its author")
	if err != nil {
		return "", err
	}
	id := events.NewID()
	b.newArticles = append(b.newArticles, db.CopyArticlesParams{
		ID:          id,
		CommunityID: b.communityID,
		CategoryID:  nullable.IfSet(categoryID),
		AuthorID:    authorID,
		Slug:        article.GetSlug(),
		Title:       article.GetTitle(),
		Content:     article.GetContent(),
		CreatedAt:   b.orNow(article.GetCreatedAt()),
		UpdatedAt:   b.orNow(article.GetUpdatedAt()),
		Version:     b.tx.Version(),
	})
	return id, nil
}

// syncArticle applies the source's changes to a stored article. An article that a moderator deleted stays deleted,
// and the only move is from an open category to a restricted one.
func (b *batch) syncArticle(ctx context.Context, own key, record *communityv1.Record) (status, error) {
	earlier := b.imported[own]
	switch {
	case record.GetArticleRemoval() != nil:
		return b.removeArticle(ctx, own, record)
	case earlier.removed:
		return b.reinstateArticle(ctx, own, record)
	case earlier.text == nil:
		return stayDeleted(earlier, record)
	}
	categoryID := nullable.OrZero(earlier.text.CategoryID)
	moved := b.isExposed(earlier, categoryID, record)
	if moved {
		var err error
		categoryID, err = b.restrictArticle(ctx, earlier.id, record)
		if err != nil {
			return skipped, err
		}
	}
	outcome, err := b.decide(earlier, record, textChange(earlier, record))
	switch {
	case moved && outcome == unchanged && err == nil:
		return updated, nil
	case outcome != updated:
		return outcome, err
	}
	if _, err := b.reviseArticle(ctx, earlier.id, categoryID, record); err != nil {
		return skipped, err
	}
	b.saveRevision(own, earlier.id, record)
	return updated, nil
}

// restrictArticle moves an article to its record's category, and returns the category's id.
func (b *batch) restrictArticle(ctx context.Context, id string, record *communityv1.Record) (string, error) {
	categoryID := b.restrictedCategory(record)
	if categoryID == "" {
		return "", stillOpen(id)
	}
	b.changes["article.moved"]++
	return categoryID, b.tx.MoveArticle(ctx, db.MoveArticleParams{
		CommunityID: b.communityID, ID: id, CategoryID: categoryID, Version: b.tx.Version(),
	})
}

func (b *batch) removeArticle(ctx context.Context, own key, record *communityv1.Record) (status, error) {
	earlier := b.imported[own]
	switch {
	case earlier.text == nil:
		return unchanged, nil
	case earlier.isNewerThan(record):
		return skipped, errOutdated
	case earlier.text.CurrentHash != earlier.text.ImportedHash && !b.overwrite:
		return skipped, exposureError{
			id:     earlier.id,
			edited: true,
			reason: "is withdrawn at its source, and stays published because it may have edits made in Hamlet: delete it, or overwrite it",
		}
	}
	b.revisedRecords = append(b.revisedRecords, db.ReviseImportedRecordParams{
		CommunityID: b.communityID,
		Source:      b.source,
		Kind:        string(own.kind),
		SourceID:    own.id,
		TargetID:    earlier.id,
		AsOf:        asOf(record),
		Removed:     true,
		RemovedFrom: earlier.text.CategoryID,
	})
	return removed, b.tx.DeleteArticle(ctx, db.DeleteArticleParams{CommunityID: b.communityID, ID: earlier.id, Version: b.tx.Version()})
}

// reinstateArticle restores an article that its source had removed and now has again.
func (b *batch) reinstateArticle(ctx context.Context, own key, record *communityv1.Record) (status, error) {
	earlier := b.imported[own]
	article := record.GetArticle()
	if earlier.isNewerThan(record) {
		return skipped, errOutdated
	}
	categoryID, err := b.categoryOnReturn(earlier, record)
	if err != nil {
		return skipped, err
	}
	found, err := b.reviseArticle(ctx, earlier.id, categoryID, record)
	if err != nil {
		return skipped, err
	}
	id := earlier.id
	if found {
		err = slugs.RestoreArticle(ctx, b.tx, id, article.GetTitle(), article.GetSlug())
	} else {
		id, err = b.createArticleIn(categoryID, article) // A restore keeps no row for a removed article.
	}
	if err != nil {
		return skipped, err
	}
	b.saveRevision(own, id, record)
	return created, nil
}

// categoryOnReturn prefers the category that an article left, which may be a restricted one.
func (b *batch) categoryOnReturn(earlier target, record *communityv1.Record) (string, error) {
	if b.hasCategory(earlier.removedFrom) && !b.isExposed(earlier, earlier.removedFrom, record) {
		return earlier.removedFrom, nil
	}
	id, err := b.findCategory(record.GetArticle().GetCategoryId(), record.GetArticle().GetCategory())
	if err == nil && id == "" && earlier.removedFrom != "" {
		return "", refusal("was withdrawn from a category that is gone, and may have been restricted: name a category for it")
	}
	return id, err
}

func (b *batch) reviseArticle(ctx context.Context, id, categoryID string, record *communityv1.Record) (found bool, _ error) {
	if err := b.checkRestriction(categoryID, record.GetRestricted()); err != nil {
		return false, err
	}
	article := record.GetArticle()
	rows, err := b.tx.ReviseArticle(ctx, db.ReviseArticleParams{
		CommunityID: b.communityID,
		ID:          id,
		CategoryID:  nullable.IfSet(categoryID),
		Title:       article.GetTitle(),
		Content:     article.GetContent(),
		UpdatedAt:   b.orNow(article.GetUpdatedAt()),
		Version:     b.tx.Version(),
	})
	return rows > 0, err
}
