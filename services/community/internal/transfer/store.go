package transfer

import (
	"context"
	"slices"

	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/slugs"
)

// store writes the batch's rows, each table after those that it refers to.
func (b *batch) store(ctx context.Context) error {
	if _, err := b.tx.CopyActors(ctx, b.newAuthors); err != nil {
		return err
	}
	if err := b.storeNewTopics(ctx); err != nil {
		return err
	}
	if err := b.advanceStoredTopics(ctx); err != nil {
		return err
	}
	if _, err := b.tx.CopyPosts(ctx, b.newPosts); err != nil {
		return err
	}
	if err := b.storeNewArticles(ctx); err != nil {
		return err
	}
	if _, err := b.tx.CopyFlags(ctx, b.newFlags); err != nil {
		return err
	}
	if err := b.tx.ResolveImportedFlag(ctx, b.resolvedFlags).Close(); err != nil {
		return err
	}
	if _, err := b.tx.CopyImportedRecords(ctx, b.newRecords); err != nil {
		return err
	}
	return b.tx.ReviseImportedRecord(ctx, b.revisedRecords).Close()
}

func (b *batch) storeNewTopics(ctx context.Context) error {
	for i := range b.newTopics {
		row := &b.newTopics[i]
		t := b.threads[row.ID]
		row.Locked, row.SolutionPostID = t.locked, t.solutionID
		row.ReplyCount, row.LastPosition, row.LastActivityAt = t.replyCount, t.lastPosition, t.lastActivity
	}
	return sluggedTable[db.CopyTopicsParams]{
		names:     func(row *db.CopyTopicsParams) (*string, string) { return &row.Slug, row.Title },
		listTaken: b.tx.ListTakenTopicSlugs, allocate: slugs.ForTopics, copy: b.tx.CopyTopics,
	}.store(ctx, b.tx, b.newTopics)
}

func (b *batch) storeNewArticles(ctx context.Context) error {
	return sluggedTable[db.CopyArticlesParams]{
		names:     func(row *db.CopyArticlesParams) (*string, string) { return &row.Slug, row.Title },
		listTaken: b.tx.ListTakenArticleSlugs, allocate: slugs.ForArticles, copy: b.tx.CopyArticles,
	}.store(ctx, b.tx, b.newArticles)
}

func (b *batch) advanceStoredTopics(ctx context.Context) error {
	var changes []db.AdvanceTopicParams
	for _, t := range b.threads {
		if t.stored && t.changed {
			changes = append(changes, db.AdvanceTopicParams{
				CommunityID: b.tx.Caller.CommunityID(), ID: t.id, Locked: t.locked, SolutionPostID: t.solutionID,
				ReplyCount: t.replyCount, LastPosition: t.lastPosition, LastActivityAt: t.lastActivity,
			})
		}
	}
	if err := b.tx.AdvanceTopic(ctx, changes).Close(); err != nil {
		return err
	}
	return b.tx.StampThreads(ctx, db.StampThreadsParams{
		CommunityID: b.tx.Caller.CommunityID(), Version: b.tx.Version(),
		TopicIds: slices.DeleteFunc(slices.Clone(b.restamped), func(id string) bool { return !b.threads[id].stored }),
	})
}
