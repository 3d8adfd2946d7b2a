package transfer

import (
	"context"
	"slices"

	"github.com/hamlet/hamlet/services/community/internal/db"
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
	_, err := b.tx.CopyImportedRecords(ctx, b.newRecords)
	return err
}

func (b *batch) storeNewTopics(ctx context.Context) error {
	titles := make([]string, len(b.newTopics))
	for i, topic := range b.newTopics {
		titles[i] = topic.Title
	}
	slugs, err := b.tx.TopicSlugs(ctx, titles...)
	if err != nil {
		return err
	}
	for i := range b.newTopics {
		row := &b.newTopics[i]
		t := b.threads[row.ID]
		row.Slug, row.SolutionPostID = slugs[i], t.solutionID
		row.ReplyCount, row.LastPosition, row.LastActivityAt = t.replyCount, t.lastPosition, t.lastActivity
	}
	_, err = b.tx.CopyTopics(ctx, b.newTopics)
	return err
}

func (b *batch) advanceStoredTopics(ctx context.Context) error {
	var changes []db.AdvanceTopicParams
	for _, t := range b.threads {
		if t.stored && t.changed {
			changes = append(changes, db.AdvanceTopicParams{
				CommunityID: b.tx.Caller.CommunityID(), ID: t.id, SolutionPostID: t.solutionID,
				ReplyCount: t.replyCount, LastPosition: t.lastPosition, LastActivityAt: t.lastActivity,
			})
		}
	}
	if err := b.tx.AdvanceTopic(ctx, changes).Close(); err != nil {
		return err
	}
	// Search knows of every post whether its thread is solved.
	return b.tx.StampThreads(ctx, db.StampThreadsParams{
		CommunityID: b.tx.Caller.CommunityID(), Version: b.tx.Version(),
		TopicIds: slices.DeleteFunc(slices.Clone(b.solved), func(id string) bool { return !b.threads[id].stored }),
	})
}
