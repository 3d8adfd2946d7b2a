package transfer

import (
	"context"
	"fmt"
	"slices"

	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/slugs"
)

// store writes the batch's rows, each table after those that it refers to.
func (b *batch) store(ctx context.Context) error {
	if _, err := b.tx.CopyActors(ctx, b.newAuthors); err != nil {
		return fmt.Errorf("copy authors: %w", err)
	}
	if err := b.storeAddresses(ctx); err != nil {
		return fmt.Errorf("store addresses: %w", err)
	}
	if err := b.storeNewTopics(ctx); err != nil {
		return err
	}
	if err := b.updateStoredTopics(ctx); err != nil {
		return err
	}
	if _, err := b.tx.CopyPosts(ctx, b.newPosts); err != nil {
		return fmt.Errorf("copy posts: %w", err)
	}
	if err := b.storeNewArticles(ctx); err != nil {
		return err
	}
	if err := b.storeTags(ctx); err != nil {
		return err
	}
	if err := b.tx.ImportAttachmentUse(ctx, b.attachmentUses).Close(); err != nil {
		return fmt.Errorf("link images: %w", err)
	}
	if err := b.storeStandings(ctx); err != nil {
		return err
	}
	if err := b.tx.ImportRevision(ctx, b.earlierTexts).Close(); err != nil {
		return fmt.Errorf("add revisions: %w", err)
	}
	if err := b.storeDuplicates(ctx); err != nil {
		return err
	}
	if _, err := b.tx.CopyFlags(ctx, b.newFlags); err != nil {
		return fmt.Errorf("copy flags: %w", err)
	}
	if err := b.tx.ResolveImportedFlag(ctx, b.resolvedFlags).Close(); err != nil {
		return fmt.Errorf("resolve flags: %w", err)
	}
	if _, err := b.tx.CopyImportedRecords(ctx, b.newRecords); err != nil {
		return fmt.Errorf("copy imported records: %w", err)
	}
	if err := b.tx.ReviseImportedRecord(ctx, b.revisedRecords).Close(); err != nil {
		return fmt.Errorf("revise imported records: %w", err)
	}
	return nil
}

func (b *batch) storeNewTopics(ctx context.Context) error {
	for i := range b.newTopics {
		row := &b.newTopics[i]
		t := b.threads[row.ID]
		row.Tags = b.takeNewTags(row.ID)
		row.Locked = t.locked
		row.SolutionPostID = t.solutionID
		row.ReplyCount = t.replyCount
		row.LastPosition = t.lastPosition
		row.LastActivityAt = t.lastActivity
	}
	return sluggedTable[db.CopyTopicsParams]{
		table:     "topics",
		names:     func(row *db.CopyTopicsParams) (*string, string) { return &row.Slug, row.Title },
		listTaken: b.tx.ListTakenTopicSlugs,
		allocate:  slugs.ForTopics,
		copy:      b.tx.CopyTopics,
	}.store(ctx, b.tx, b.newTopics)
}

func (b *batch) storeNewArticles(ctx context.Context) error {
	return sluggedTable[db.CopyArticlesParams]{
		table:     "articles",
		names:     func(row *db.CopyArticlesParams) (*string, string) { return &row.Slug, row.Title },
		listTaken: b.tx.ListTakenArticleSlugs,
		allocate:  slugs.ForArticles,
		copy:      b.tx.CopyArticles,
	}.store(ctx, b.tx, b.newArticles)
}

func (b *batch) updateStoredTopics(ctx context.Context) error {
	var changes []db.AdvanceTopicParams
	for _, t := range b.threads {
		if t.stored && t.changed {
			changes = append(changes, db.AdvanceTopicParams{
				CommunityID:    b.communityID,
				ID:             t.id,
				Locked:         t.locked,
				SolutionPostID: t.solutionID,
				ReplyCount:     t.replyCount,
				LastPosition:   t.lastPosition,
				LastActivityAt: t.lastActivity,
			})
		}
	}
	if err := b.tx.AdvanceTopic(ctx, changes).Close(); err != nil {
		return fmt.Errorf("update topics: %w", err)
	}
	return b.tx.StampThreads(ctx, db.StampThreadsParams{
		CommunityID: b.communityID,
		Version:     b.tx.Version(),
		TopicIds:    slices.DeleteFunc(slices.Clone(b.topicsToReindex), func(id string) bool { return !b.threads[id].stored }),
	})
}
