package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/hamlet/hamlet/internal/events"
	"github.com/hamlet/hamlet/internal/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// thread is the part of a topic's row that replies and solutions change.
type thread struct {
	id                       string
	stored, changed          bool
	locked                   bool
	solutionID               *string
	replyCount, lastPosition int32
	lastActivity             time.Time
}

// place is where a post stands.
type place struct {
	id     string
	depth  int32
	thread *thread
}

func (p place) opensThread() bool { return p.id == p.thread.id }

func (b *batch) createTopic(topic *communityv1.TopicRecord) (string, error) {
	category := cmp.Or(topic.GetCategory(), "general")
	categoryID, err := b.tx.Caller.CategoryID(category)
	if err != nil {
		return "", fmt.Errorf("this community has no category %.63q", category)
	}
	post, err := b.draftPost(topic.GetPost())
	if err != nil {
		return "", err
	}
	credit := topic.GetAttribution()
	b.newTopics = append(b.newTopics, db.CopyTopicsParams{
		ID: post.ID, CommunityID: post.CommunityID, CategoryID: categoryID, AuthorID: post.AuthorID,
		Title: topic.GetTitle(), CreatedAt: post.CreatedAt,
		SourceName: credit.GetName(), SourceID: credit.GetId(), SourceURL: credit.GetUrl(), SourceLicense: credit.GetLicense(),
	})
	b.threads[post.ID] = &thread{id: post.ID}
	b.appendPost(b.threads[post.ID], post)
	return post.ID, nil
}

func (b *batch) createReply(reply *communityv1.ReplyRecord) (string, error) {
	answered, err := b.findPost(cmp.Or(reply.GetParentId(), reply.GetTopicId()), "the post that it answers")
	if err != nil {
		return "", err
	}
	post, err := b.draftPost(reply.GetPost())
	if err != nil {
		return "", err
	}
	t := answered.thread
	switch {
	case t.locked:
		return "", errors.New("its topic is locked")
	// Deleted replies count, or importing again would fill the room that a moderator made.
	case t.lastPosition >= db.MaxReplies:
		return "", fmt.Errorf("its topic has reached the limit of %d replies", db.MaxReplies)
	case reply.GetParentId() != "":
		post.ParentPostID, post.Depth = &answered.id, answered.depth+1
	case !answered.opensThread():
		return "", errors.New("what it names as its topic is a reply")
	}
	t.replyCount++
	t.lastPosition++
	b.appendPost(t, post)
	return post.ID, nil
}

func (b *batch) createSolution(solution *communityv1.SolutionRecord) (string, error) {
	topic, err := b.findPost(solution.GetTopicId(), "its topic")
	if err != nil {
		return "", err
	}
	reply, err := b.findPost(solution.GetReplyId(), "the accepted reply")
	switch {
	case err != nil:
		return "", err
	case reply.opensThread() || reply.thread.id != topic.id:
		return "", errors.New("the accepted post is not a reply in its topic")
	case reply.thread.solutionID != nil:
		return "", errors.New("its topic has a solution already")
	}
	reply.thread.solutionID, reply.thread.changed = &reply.id, true
	b.solved = append(b.solved, topic.id)
	return reply.id, nil
}

// findPost looks a post up by its source's id. The role is what a refusal calls it.
func (b *batch) findPost(sourceID, role string) (place, error) {
	post, found := b.imported[key{postKind, sourceID}]
	if !found {
		return place{}, errors.New(role + " is missing or was skipped")
	}
	at, stands := b.posts[post.id]
	if !stands {
		return place{}, errors.New(role + " has been deleted")
	}
	return at, nil
}

// draftPost returns a post that has no place yet.
func (b *batch) draftPost(post *communityv1.PostRecord) (db.CopyPostsParams, error) {
	author, found := b.imported[key{authorKind, post.GetAuthorId()}]
	if !found {
		return db.CopyPostsParams{}, errors.New("its author is missing or was skipped")
	}
	return db.CopyPostsParams{
		ID: events.NewID(), CommunityID: b.tx.Caller.CommunityID(), AuthorID: author.id, Content: post.GetContent(),
		CreatedAt: *cmp.Or(nullable.Time(post.GetCreatedAt()), &b.now), EditedAt: nullable.Time(post.GetEditedAt()),
	}, nil
}

// appendPost puts a post at its thread's last position.
func (b *batch) appendPost(t *thread, post db.CopyPostsParams) {
	post.TopicID, post.Position, post.Version = t.id, t.lastPosition, b.tx.Version()
	if post.CreatedAt.After(t.lastActivity) {
		t.lastActivity = post.CreatedAt
	}
	t.changed = true
	b.posts[post.ID] = place{id: post.ID, depth: post.Depth, thread: t}
	b.newPosts = append(b.newPosts, post)
}
