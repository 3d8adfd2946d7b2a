package transfer

import (
	"context"
	"time"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// syncPost gives a stored topic or reply its source's new text. A topic moves only from an open category to a restricted one.
func (b *batch) syncPost(ctx context.Context, own key, record *communityv1.Record) (status, error) {
	earlier := b.imported[own]
	deletedAtSource := record.GetPostRemoval() != nil || record.GetReply().GetDeleted() != nil
	switch {
	case earlier.text == nil && deletedAtSource:
		return unchanged, nil
	case earlier.text == nil:
		return stayDeleted(earlier, record)
	case deletedAtSource:
		return skipped, exposureError{
			id:     earlier.id,
			reason: "has been deleted at its source, and an import deletes no post: delete it here",
		}
	case !b.isSamePost(earlier, record):
		return skipped, refusal("has the id of another post of this source: give each site or forum its own source")
	}
	t := b.posts[earlier.id].thread
	moved := record.GetTopic() != nil && b.isExposed(earlier, t.categoryID, record)
	if moved {
		if err := b.restrictTopic(ctx, t, record); err != nil {
			return skipped, err
		}
	}
	c := textChange(earlier, record)
	gainsLink := earlier.text.SourceURL == "" && record.GetTopic().GetAttribution().GetUrl() != ""
	c.atSource = c.atSource || gainsLink
	outcome, err := b.decide(earlier, record, c)
	switch {
	case moved && outcome == unchanged && err == nil:
		return updated, nil
	case outcome != updated:
		return outcome, err
	}
	if err := b.checkRestriction(t.categoryID, record.GetRestricted()); err != nil {
		return skipped, err
	}
	if gainsLink {
		if err := b.attribute(ctx, earlier.id, record.GetTopic().GetAttribution()); err != nil {
			return skipped, err
		}
	}
	b.saveRevision(own, earlier.id, record)
	return updated, b.revisePost(ctx, earlier.id, record)
}

// restrictTopic moves a topic to its record's category.
func (b *batch) restrictTopic(ctx context.Context, t *thread, record *communityv1.Record) error {
	categoryID := b.restrictedCategory(record)
	if categoryID == "" {
		return stillOpen(t.id)
	}
	t.categoryID = categoryID
	b.changes["topic.moved"]++
	b.topicsToReindex = append(b.topicsToReindex, t.id)
	return b.tx.MoveTopic(ctx, db.MoveTopicParams{CommunityID: b.communityID, ID: t.id, CategoryID: categoryID})
}

// isSamePost stops two sites that were imported under the same source name from overwriting each other's posts.
func (b *batch) isSamePost(earlier target, record *communityv1.Record) bool {
	if b.posts[earlier.id].opensThread() != (record.GetTopic() != nil) {
		return false
	}
	createdAt := postOf(record).GetCreatedAt()
	sameRevision := record.GetRevision() != "" && record.GetRevision() == earlier.revision
	return sameRevision || createdAt == nil || createdAt.AsTime().Sub(earlier.text.CreatedAt).Abs() < time.Second
}

// revisePost changes the title first, so that the revision which is kept has the old title with the old text.
func (b *batch) revisePost(ctx context.Context, id string, record *communityv1.Record) error {
	if topic := record.GetTopic(); topic != nil {
		retitled, err := b.tx.RetitleTopic(ctx, db.RetitleTopicParams{CommunityID: b.communityID, ID: id, Title: topic.GetTitle()})
		if err != nil {
			return err
		}
		if retitled > 0 {
			b.topicsToReindex = append(b.topicsToReindex, id)
		}
	}
	post := postOf(record)
	return b.tx.RevisePost(ctx, db.RevisePostParams{
		CommunityID: b.communityID, ID: id, Content: post.GetContent(), EditedAt: b.orNow(post.GetEditedAt()), Version: b.tx.Version(),
	})
}

func (b *batch) attribute(ctx context.Context, topicID string, credit *communityv1.Attribution) error {
	return b.tx.AttributeTopic(ctx, db.AttributeTopicParams{
		CommunityID:   b.communityID,
		ID:            topicID,
		SourceName:    credit.GetName(),
		SourceID:      credit.GetId(),
		SourceURL:     credit.GetUrl(),
		SourceLicense: credit.GetLicense(),
	})
}

// syncSolution moves a solution as its source has, unless it has been moved or withdrawn in Hamlet.
func (b *batch) syncSolution(own key, record *communityv1.Record) (status, error) {
	earlier := b.imported[own]
	atSource := earlier.revision != record.GetRevision()
	reply, err := b.findAccepted(record.GetSolution())
	switch {
	case err != nil && !atSource:
		return unchanged, nil // It was imported earlier, and has been deleted since.
	case err != nil:
		return skipped, err
	}
	current := nullable.OrZero(reply.thread.solutionID)
	imported := earlier.id
	if earlier.removed {
		imported = ""
	}
	outcome, err := b.decide(earlier, record, change{
		atSource: atSource || reply.id != imported,
		inHamlet: current != imported && current != reply.id,
	})
	if outcome == updated {
		b.accept(reply)
		b.saveRevision(own, reply.id, record)
	}
	return outcome, err
}

// removeSolution withdraws a solution as its source has, unless another has been chosen in Hamlet.
func (b *batch) removeSolution(own key, record *communityv1.Record) (status, error) {
	earlier := b.imported[own]
	topicID := b.imported[key{postKind, record.GetSolutionRemoval().GetTopicId()}].id
	t := b.threads[topicID]
	if earlier.removed || t == nil || t.solutionID == nil {
		return unchanged, nil
	}
	outcome, err := b.decide(earlier, record, change{atSource: true, inHamlet: *t.solutionID != earlier.id})
	if outcome != updated {
		return outcome, err
	}
	t.solutionID = nil
	t.changed = true
	b.topicsToReindex = append(b.topicsToReindex, t.id)
	b.revisedRecords = append(b.revisedRecords, db.ReviseImportedRecordParams{
		CommunityID: b.communityID,
		Source:      b.source,
		Kind:        string(own.kind),
		SourceID:    own.id,
		TargetID:    earlier.id,
		AsOf:        asOf(record),
		Removed:     true,
	})
	return removed, nil
}
