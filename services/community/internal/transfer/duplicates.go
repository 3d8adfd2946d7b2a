package transfer

import (
	"context"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func (b *batch) markDuplicate(duplicate *communityv1.DuplicateRecord) (string, error) {
	topic, err := b.findPost(duplicate.GetTopicId(), "its topic")
	if err != nil {
		return "", err
	}
	original, err := b.findPost(duplicate.GetOriginalId(), "its original")
	switch {
	case err != nil:
		return "", err
	case !topic.opensThread() || !original.opensThread() || topic.id == original.id:
		return "", refusal("must name two different topics")
	}
	b.duplicates = append(b.duplicates, db.MarkDuplicateParams{CommunityID: b.communityID, ID: topic.id, OriginalID: original.id})
	return topic.id, nil
}

func (b *batch) storeDuplicates(ctx context.Context) error {
	for _, duplicate := range b.duplicates {
		duplicate.Version = b.tx.Version()
		if err := b.tx.MarkDuplicate(ctx, duplicate); err != nil {
			return err
		}
	}
	return nil
}

func (s *snapshot) duplicates(ctx context.Context) error {
	duplicate := &communityv1.DuplicateRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_Duplicate{Duplicate: duplicate}}
	return s.each(ctx, `
		SELECT id, id, duplicate_of FROM topics WHERE community_id = $1 AND duplicate_of IS NOT NULL ORDER BY created_at, id`,
		[]any{&record.Id, &duplicate.TopicId, &duplicate.OriginalId},
		func() error { return s.emit(record) })
}
