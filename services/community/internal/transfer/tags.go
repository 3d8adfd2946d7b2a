package transfer

import (
	"context"
	"fmt"

	"github.com/hamlet/hamlet/internal/api/etag"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// tagsRevision depends only on the tags, so that it also tells whether those in Hamlet are still the imported ones.
func tagsRevision(tags []string) string { return etag.Of(write.Distinct(tags)...) }

// loadTags loads the present tags of all that the batch's tags records refer to.
func (b *batch) loadTags(ctx context.Context, records []*communityv1.Record) error {
	var ids []string
	for _, record := range records {
		if tags := record.GetTags(); tags != nil {
			if id, err := b.findPostOrArticle(tags.GetTopicId(), tags.GetArticleId()); err == nil {
				ids = append(ids, id)
			}
		}
	}
	if len(ids) == 0 {
		return nil
	}
	rows, err := b.tx.ListTagsOf(ctx, b.communityID, ids)
	for _, row := range rows {
		b.storedTags[row.ID] = row.Tags
	}
	return err
}

// putTags applies a tags record, whether or not an earlier revision of it was imported.
func (b *batch) putTags(own key, record *communityv1.Record) (status, error) {
	tags := record.GetTags()
	record.Revision = tagsRevision(tags.GetNames())
	earlier, wasImported := b.imported[own]
	if !wasImported {
		earlier.revision = tagsRevision(nil)
	}
	atSource := earlier.revision != record.GetRevision()
	if !atSource && (!wasImported || !b.overwrite) {
		return unchanged, nil
	}
	id, err := b.findTagged(tags)
	if err != nil {
		return skipped, err
	}
	current := tagsRevision(b.storedTags[id])
	outcome, err := b.decide(
		earlier, record, change{atSource: atSource, inHamlet: current != earlier.revision && current != record.GetRevision()},
	)
	if outcome != updated {
		return outcome, err
	}
	b.storedTags[id] = write.Distinct(tags.GetNames())
	b.newTags[id] = b.storedTags[id]
	b.imported[own] = target{id: id, revision: record.GetRevision()}
	if wasImported {
		b.saveRevision(own, id, record)
		return updated, nil
	}
	b.saveNewRecord(own, id, "", record)
	return created, nil
}

func (b *batch) findTagged(tags *communityv1.TagsRecord) (string, error) {
	if tags.GetArticleId() != "" {
		return b.find(key{articleKind, tags.GetArticleId()}, "its article")
	}
	topic, err := b.findPost(tags.GetTopicId(), "its topic")
	if err == nil && !topic.opensThread() {
		err = refusal("what it names as its topic is a reply")
	}
	return topic.id, err
}

// takeNewTags returns the tags of a topic that is about to be stored, which spares it an update.
func (b *batch) takeNewTags(id string) []string {
	defer delete(b.newTags, id)
	return append([]string{}, b.newTags[id]...)
}

func (b *batch) storeTags(ctx context.Context) error {
	var changes []db.SetTagsParams
	for id, tags := range b.newTags {
		changes = append(changes, db.SetTagsParams{CommunityID: b.communityID, ID: id, Tags: tags, Version: b.tx.Version()})
	}
	if err := b.tx.SetTags(ctx, changes).Close(); err != nil {
		return fmt.Errorf("set tags: %w", err)
	}
	return nil
}

// tags includes what has lost its last tag, so that a copy loses it too.
func (s *snapshot) tags(ctx context.Context) error {
	tags := &communityv1.TagsRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_Tags{Tags: tags}}
	return s.each(ctx, `
		WITH retagged AS (
			SELECT target_id FROM audit_entries
			WHERE community_id = $1 AND action IN ('topic.updated', 'article.updated') AND details ? 'tags')
		(SELECT id, id::text, '', tags FROM topics
		 WHERE community_id = $1 AND deleted_at IS NULL AND (tags <> '{}' OR id IN (TABLE retagged)) ORDER BY slug)
		UNION ALL
		(SELECT id, '', id::text, tags FROM articles
		 WHERE community_id = $1 AND deleted_at IS NULL AND (tags <> '{}' OR id IN (TABLE retagged)) ORDER BY slug)`,
		[]any{&record.Id, &tags.TopicId, &tags.ArticleId, &tags.Names},
		func() error { return s.emit(record) })
}
