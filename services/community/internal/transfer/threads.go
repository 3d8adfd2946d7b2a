package transfer

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// thread is the part of a topic's row that later records read or change.
type thread struct {
	id, categoryID, authorID string
	stored, changed          bool
	locked                   bool
	solutionID               *string
	replyCount, lastPosition int32
	lastActivity             time.Time
}

// postRef is a post's position in its thread.
type postRef struct {
	id      string
	depth   int32
	deleted bool
	thread  *thread
}

func (p postRef) opensThread() bool { return p.id == p.thread.id }

func (b *batch) createTopic(topic *communityv1.TopicRecord, restricted bool) (string, error) {
	categoryID, err := b.findCategory(topic.GetCategoryId(), cmp.Or(topic.GetCategory(), "general"))
	if err != nil {
		return "", err
	}
	post, err := b.draftPost(topic.GetPost())
	if err != nil {
		return "", err
	}
	if err := b.checkRestriction(categoryID, restricted); err != nil {
		return "", err
	}
	credit := topic.GetAttribution()
	b.newTopics = append(b.newTopics, db.CopyTopicsParams{
		ID:            post.ID,
		CommunityID:   post.CommunityID,
		CategoryID:    categoryID,
		AuthorID:      post.AuthorID,
		Slug:          topic.GetSlug(),
		Title:         topic.GetTitle(),
		CreatedAt:     post.CreatedAt,
		SourceName:    credit.GetName(),
		SourceID:      credit.GetId(),
		SourceURL:     credit.GetUrl(),
		SourceLicense: credit.GetLicense(),
	})
	b.threads[post.ID] = &thread{
		id:           post.ID,
		categoryID:   categoryID,
		authorID:     post.AuthorID,
		lastActivity: topic.GetLastActivityAt().AsTime(),
	}
	b.appendPost(b.threads[post.ID], post)
	return post.ID, nil
}

func (b *batch) createReply(ctx context.Context, reply *communityv1.ReplyRecord, restricted bool) (string, error) {
	answered, err := b.findPost(cmp.Or(reply.GetParentId(), reply.GetTopicId()), "the post that it answers")
	if err != nil {
		return "", err
	}
	t := answered.thread
	post, err := b.draftReply(t, reply)
	if err != nil {
		return "", err
	}
	if err := b.checkRestriction(t.categoryID, restricted); err != nil {
		return "", err
	}
	isLockedHere := t.locked
	if t.locked && t.stored { // A source that locked a topic may have had more replies before that, or have reopened it.
		isSourcesLock, err := b.tx.HasImportedLock(ctx, db.HasImportedLockParams{
			CommunityID: b.communityID, Source: b.source, TargetID: t.id,
		})
		if err != nil {
			return "", err
		}
		isLockedHere = !isSourcesLock
	}
	switch {
	case isLockedHere:
		return "", refusal("its topic is locked")
	// Deleted replies count, or a repeated import would refill a topic that a moderator had trimmed.
	case t.lastPosition >= db.MaxReplies:
		return "", refusal(fmt.Sprintf("its topic has reached the limit of %d replies", db.MaxReplies))
	case reply.GetParentId() != "":
		post.ParentPostID = &answered.id
		post.Depth = answered.depth + 1
	case !answered.opensThread():
		return "", refusal("what it names as its topic is a reply")
	}
	if post.DeletedAt == nil {
		t.replyCount++
	}
	t.lastPosition++
	b.appendPost(t, post)
	return post.ID, nil
}

func (b *batch) createSolution(solution *communityv1.SolutionRecord) (string, error) {
	reply, err := b.findAccepted(solution)
	if err != nil {
		return "", err
	}
	if current := reply.thread.solutionID; current != nil && *current != reply.id && !b.overwrite {
		return "", errEdited
	}
	b.accept(reply)
	return reply.id, nil
}

func (b *batch) findAccepted(solution *communityv1.SolutionRecord) (postRef, error) {
	topic, err := b.findPost(solution.GetTopicId(), "its topic")
	if err != nil {
		return postRef{}, err
	}
	reply, err := b.findPost(solution.GetReplyId(), "the accepted reply")
	switch {
	case err != nil:
		return postRef{}, err
	case reply.deleted:
		return postRef{}, deletion("the accepted reply has been deleted")
	case reply.opensThread() || reply.thread.id != topic.id:
		return postRef{}, refusal("the accepted post is not a reply in its topic")
	}
	return reply, nil
}

func (b *batch) accept(reply postRef) {
	reply.thread.solutionID = &reply.id
	reply.thread.changed = true
	b.topicsToReindex = append(b.topicsToReindex, reply.thread.id)
}

func (b *batch) createLock(lock *communityv1.LockRecord) (string, error) {
	topic, err := b.findPost(lock.GetTopicId(), "its topic")
	switch {
	case err != nil:
		return "", err
	case !topic.opensThread():
		return "", refusal("what it names as its topic is a reply")
	}
	topic.thread.locked = true
	topic.thread.changed = true
	return topic.id, nil
}

// findPost looks a post up by its id at the source. The role names the post in the error message.
func (b *batch) findPost(sourceID, role string) (postRef, error) {
	id, err := b.find(key{postKind, sourceID}, role)
	if err != nil {
		return postRef{}, err
	}
	at, listed := b.posts[id]
	if !listed {
		return postRef{}, deletion(role + " has been deleted")
	}
	return at, nil
}

func (b *batch) draftReply(t *thread, reply *communityv1.ReplyRecord) (db.CopyPostsParams, error) {
	deleted := reply.GetDeleted()
	if deleted == nil {
		return b.draftPost(reply.GetPost())
	}
	// Every row needs an author, though a deleted post's is never shown.
	return db.CopyPostsParams{
		ID:          events.NewID(),
		CommunityID: b.communityID,
		AuthorID:    t.authorID,
		CreatedAt:   b.orNow(deleted.GetCreatedAt()),
		DeletedAt:   new(b.orNow(deleted.GetDeletedAt())),
	}, nil
}

// draftPost returns a post without its topic and position, which appendPost sets.
func (b *batch) draftPost(post *communityv1.PostRecord) (db.CopyPostsParams, error) {
	var approverID string
	authorID, err := b.find(key{authorKind, post.GetAuthorId()}, "its author")
	if err == nil && post.GetApprovedById() != "" {
		approverID, err = b.find(key{authorKind, post.GetApprovedById()}, "its approver")
	}
	return db.CopyPostsParams{
		ID:               events.NewID(),
		CommunityID:      b.communityID,
		AuthorID:         authorID,
		Content:          post.GetContent(),
		ApprovedBy:       nullable.IfSet(approverID),
		EditedByApprover: post.GetEditedByApprover(),
		License:          post.GetLicense(),
		ViaNetwork:       post.GetViaNetwork(),
		CreatedAt:        b.orNow(post.GetCreatedAt()),
		EditedAt:         nullable.Time(post.GetEditedAt()),
	}, err
}

// appendPost puts a post at its thread's last position.
func (b *batch) appendPost(t *thread, post db.CopyPostsParams) {
	post.TopicID = t.id
	post.Position = t.lastPosition
	post.Version = b.tx.Version()
	if post.CreatedAt.After(t.lastActivity) {
		t.lastActivity = post.CreatedAt
	}
	t.changed = true
	b.posts[post.ID] = postRef{id: post.ID, depth: post.Depth, deleted: post.DeletedAt != nil, thread: t}
	b.newPosts = append(b.newPosts, post)
}
