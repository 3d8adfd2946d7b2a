package stacktest

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

// Topic opens a topic in "general", and returns its id.
func (c Community) Topic(author Actor, title, content string) string {
	c.h.tb.Helper()
	return c.TopicIn("general", author, title, content)
}

// TopicIn opens a topic in a category, and returns its id.
func (c Community) TopicIn(category string, author Actor, title, content string) string {
	c.h.tb.Helper()
	topic, err := c.h.Threads.CreateTopic(author.Ctx, &communityv1.CreateTopicRequest{
		Community: c.Slug, Category: category, Title: title, Content: content,
	})
	require.NoError(c.h.tb, err)
	return topic.GetTopicId()
}

// Reply answers a topic, and returns the reply's id.
func (c Community) Reply(author Actor, topicID, content string) string {
	c.h.tb.Helper()
	return c.ReplyTo("", author, topicID, content)
}

// ReplyTo answers one post of a topic, and returns the reply's id.
func (c Community) ReplyTo(parentID string, author Actor, topicID, content string) string {
	c.h.tb.Helper()
	reply, err := c.h.Threads.CreateReply(author.Ctx, &communityv1.CreateReplyRequest{
		Community: c.Slug, TopicId: topicID, ParentPostId: parentID, Content: content,
	})
	require.NoError(c.h.tb, err)
	return reply.GetPostId()
}

// HoldTopic has an agent ask something that waits for approval, and returns the approval's id.
func (c Community) HoldTopic(agent Actor, title string) string {
	c.h.tb.Helper()
	_, err := c.h.Threads.CreateTopic(agent.Ctx, &communityv1.CreateTopicRequest{
		Community: c.Slug, Category: "general", Title: title, Content: "As the agent wrote it.",
	})
	return RequireCode(c.h.tb, apierr.ApprovalRequired, err).Details["approval_id"]
}

// Solve has the owner accept a reply.
func (c Community) Solve(postID string) {
	c.h.tb.Helper()
	_, err := c.h.Threads.MarkSolution(c.Owner.Ctx, &communityv1.MarkSolutionRequest{Community: c.Slug, PostId: postID})
	require.NoError(c.h.tb, err)
}

// Lock has the owner lock a topic.
func (c Community) Lock(topicID string) {
	c.h.tb.Helper()
	_, err := c.h.Threads.UpdateTopic(c.Owner.Ctx, &communityv1.UpdateTopicRequest{Community: c.Slug, TopicId: topicID, Locked: new(true)})
	require.NoError(c.h.tb, err)
}

// Find searches anonymously, once the index has caught up, and returns the ids of the results.
func (c Community) Find(query string) (ids []string) {
	c.h.tb.Helper()
	c.AwaitIndex()
	found, err := c.h.Search.Search(c.h.tb.Context(), &searchv1.SearchRequest{Community: c.Slug, Query: query})
	require.NoError(c.h.tb, err)
	for _, result := range found.GetResults() {
		ids = append(ids, result.GetSourceId())
	}
	return ids
}

// Article has the owner publish an article with no category, and returns its id.
func (c Community) Article(title, content string) string {
	c.h.tb.Helper()
	article, err := c.h.Articles.CreateArticle(c.Owner.Ctx, &communityv1.CreateArticleRequest{
		Community: c.Slug, Title: title, Content: content,
	})
	require.NoError(c.h.tb, err)
	return article.GetId()
}

// Thread reads a thread as the owner.
func (c Community) Thread(topicID string) *communityv1.Thread {
	c.h.tb.Helper()
	thread, err := c.h.Threads.GetTopic(c.Owner.Ctx, &communityv1.GetTopicRequest{Community: c.Slug, TopicId: topicID})
	require.NoError(c.h.tb, err)
	return thread
}

// AwaitIndex returns once all that has been written so far is searchable.
func (c Community) AwaitIndex() {
	c.h.tb.Helper()
	version := c.h.Count("SELECT version FROM community.content_versions WHERE community_id = $1", c.ID)
	Eventually(c.h.tb, func(t *assert.CollectT) {
		status, err := c.h.Search.GetIndexStatus(c.Owner.Ctx, &searchv1.GetIndexStatusRequest{Community: c.Slug})
		require.NoError(t, err)
		assert.GreaterOrEqual(t, status.GetIndexedVersion(), int64(version))
	})
}
