package transfer

import (
	"context"
	"time"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// followPost gives a stored topic or reply its source's new text. A topic moves only from an open category to a restricted one.
func (b *batch) followPost(ctx context.Context, own key, record *communityv1.Record) (status, error) {
	earlier := b.imported[own]
	deletedAtSource := record.GetPostRemoval() != nil || record.GetReply().GetDeleted() != nil
	switch {
	case earlier.text == nil && deletedAtSource:
		return unchanged, nil
	case earlier.text == nil:
		return stayDeleted(earlier, record)
	case deletedAtSource:
		return skipped, exposureError{id: earlier.id, reason: "has been deleted at its source, and an import deletes no post: delete it here"}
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
	if err := b.checkPlace(t.categoryID, record.GetRestricted()); err != nil {
		return skipped, err
	}
	if gainsLink {
		if err := b.attribute(ctx, earlier.id, record.GetTopic().GetAttribution()); err != nil {
			return skipped, err
		}
	}
	b.remember(own, earlier.id, record)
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
	b.restamped = append(b.restamped, t.id)
	return b.tx.MoveTopic(ctx, db.MoveTopicParams{CommunityID: b.tx.Caller.CommunityID(), ID: t.id, CategoryID: categoryID})
}

// isSamePost keeps two sites that were given one source's name from replacing each other's posts.
func (b *batch) isSamePost(earlier target, record *communityv1.Record) bool {
	if b.posts[earlier.id].opensThread() != (record.GetTopic() != nil) {
		return false
	}
	createdAt := postOf(record).GetCreatedAt()
	sameRevision := record.GetRevision() != "" && record.GetRevision() == earlier.revision
	return sameRevision || createdAt == nil || createdAt.AsTime().Sub(earlier.text.CreatedAt).Abs() < time.Second
}

func (b *batch) revisePost(ctx context.Context, id string, record *communityv1.Record) error {
	communityID, post := b.tx.Caller.CommunityID(), postOf(record)
	err := b.tx.RevisePost(ctx, db.RevisePostParams{
		CommunityID: communityID, ID: id, Content: post.GetContent(), EditedAt: b.orNow(post.GetEditedAt()), Version: b.tx.Version(),
	})
	if err != nil || record.GetTopic() == nil {
		return err
	}
	retitled, err := b.tx.RetitleTopic(ctx, db.RetitleTopicParams{CommunityID: communityID, ID: id, Title: record.GetTopic().GetTitle()})
	if retitled > 0 {
		b.restamped = append(b.restamped, id)
	}
	return err
}

func (b *batch) attribute(ctx context.Context, topicID string, credit *communityv1.Attribution) error {
	return b.tx.AttributeTopic(ctx, db.AttributeTopicParams{
		CommunityID: b.tx.Caller.CommunityID(), ID: topicID,
		SourceName: credit.GetName(), SourceID: credit.GetId(), SourceURL: credit.GetUrl(), SourceLicense: credit.GetLicense(),
	})
}

// followSolution moves a solution as its source has, unless it has been moved or withdrawn in Hamlet.
func (b *batch) followSolution(own key, record *communityv1.Record) (status, error) {
	earlier := b.imported[own]
	atSource := earlier.revision != record.GetRevision()
	reply, err := b.findAccepted(record.GetSolution())
	switch {
	case err != nil && !atSource:
		return unchanged, nil // It came before, and has been deleted since.
	case err != nil:
		return skipped, err
	}
	current, imported := nullable.OrZero(reply.thread.solutionID), earlier.id
	if earlier.removed {
		imported = ""
	}
	outcome, err := b.decide(earlier, record, change{
		atSource: atSource || reply.id != imported,
		inHamlet: current != imported && current != reply.id,
	})
	if outcome == updated {
		b.accept(reply)
		b.remember(own, reply.id, record)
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
	t.solutionID, t.changed = nil, true
	b.restamped = append(b.restamped, t.id)
	b.revisedRecords = append(b.revisedRecords, db.ReviseImportedRecordParams{
		CommunityID: b.tx.Caller.CommunityID(), Source: b.source, Kind: string(own.kind), SourceID: own.id,
		TargetID: earlier.id, AsOf: asOf(record), Removed: true,
	})
	return removed, nil
}
