package community_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func TestTopicsAreListedByStatusAndActivity(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	acme.RestrictedCategory("staff")
	solved, answered := acme.Topic(acme.Owner, "Solved", "text"), acme.Topic(acme.Owner, "Answered", "text")
	unanswered := acme.TopicIn("support", acme.Owner, "Unanswered", "text")
	acme.TopicIn("staff", acme.Owner, "Hidden", "text")
	acme.Reply(acme.Member("member"), answered, "text")
	acme.Solve(acme.Reply(acme.Owner, solved, "text"))
	agent := acme.GatedAgent()
	list := func(category, status string) (ids []string) {
		req := &communityv1.ListTopicsRequest{Community: "acme", Category: category, Status: status, Limit: new(int32(2))}
		for more := true; more; more = req.GetCursor() != "" {
			page, err := h.Threads.ListTopics(agent.Ctx, req)
			require.NoError(t, err)
			for _, topic := range page.GetTopics() {
				ids = append(ids, topic.GetId())
			}
			req.Cursor = page.GetNextCursor().GetValue()
		}
		return ids
	}

	assert.Equal(t, []string{solved, answered, unanswered}, list("", ""))
	assert.Equal(t, []string{unanswered}, list("", "unanswered"))
	assert.Equal(t, []string{answered, unanswered}, list("", "unsolved"))
	assert.Equal(t, []string{answered}, list("general", "unsolved"))
	assert.Equal(t, []string{solved}, list("", "solved"))
}

func TestSearchFollowsEditsMovesAndDeletion(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	acme.RestrictedCategory("staff")
	author, moderator := acme.Member("member"), acme.Member("moderator")
	topic := acme.Topic(author, "Kestrels", "text")
	reply := acme.Reply(author, topic, "vole")
	update := func(who stacktest.Actor, req *communityv1.UpdateTopicRequest) error {
		req.Community, req.TopicId = "acme", "kestrels"
		_, err := h.Threads.UpdateTopic(who.Ctx, req)
		return err
	}
	edit := func(who stacktest.Actor, content string) error {
		_, err := h.Threads.UpdatePost(who.Ctx, &communityv1.UpdatePostRequest{Community: "acme", PostId: reply, Content: content})
		return err
	}

	stacktest.RequireCode(t, apierr.Forbidden, edit(acme.Member("member"), "graffiti"))
	stacktest.RequireCode(t, apierr.Forbidden, update(author, &communityv1.UpdateTopicRequest{Locked: new(true)}))
	require.NoError(t, update(author, &communityv1.UpdateTopicRequest{Category: new("support")}))
	require.NoError(t, errors.Join(edit(author, "rabbit"), update(author, &communityv1.UpdateTopicRequest{Title: new("Buzzards")})))
	assert.Empty(t, acme.Find("kestrels or vole"))
	assert.Equal(t, []string{reply}, acme.Find("buzzards rabbit"))
	assert.NotNil(t, acme.Thread(topic).GetPosts()[1].GetEditedAt())

	acme.Lock(topic)
	stacktest.RequireCode(t, apierr.Locked, edit(author, "hare"))
	require.NoError(t, update(moderator, &communityv1.UpdateTopicRequest{Category: new("staff")}))
	assert.Empty(t, acme.Find("buzzards"))
	require.NoError(t, update(moderator, &communityv1.UpdateTopicRequest{Category: new("support")}))
	assert.Len(t, acme.Find("buzzards"), 2)

	_, err := h.Threads.DeleteTopic(moderator.Ctx, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: topic})
	require.NoError(t, err)
	assert.Empty(t, acme.Find("buzzards or rabbit"))
	stacktest.RequireCode(t, apierr.NotFound, edit(author, "hare"))
	assert.Zero(t, h.Count("SELECT count(*) FROM community.posts WHERE content <> ''"))
	assert.Equal(t, "kestrels-2", acme.Thread(acme.Topic(author, "Kestrels", "text")).GetTopic().GetSlug())
}

func TestThreadWithoutItsSolutionNoLongerDeflects(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	const question = "How do I renew a TLS certificate?"
	topic := acme.Topic(acme.Owner, question, "text")
	solution, other := acme.Reply(acme.Owner, topic, "Renew the certificate with certbot."), acme.Reply(acme.Owner, topic, "No idea.")
	deflectsAfter := func(_ proto.Message, err error) bool {
		require.NoError(t, err)
		acme.AwaitIndex()
		suggestion, err := h.Search.SuggestAnswer(t.Context(), &searchv1.SuggestAnswerRequest{Community: "acme", Question: question})
		require.NoError(t, err)
		assert.Equal(t, suggestion.GetShouldDeflect(), acme.Thread(topic).GetTopic().GetIsSolved())
		return suggestion.GetShouldDeflect()
	}
	mark := &communityv1.MarkSolutionRequest{Community: "acme", PostId: solution}

	assert.True(t, deflectsAfter(h.Threads.MarkSolution(acme.Owner.Ctx, mark)))
	_, err := h.Threads.UnmarkSolution(acme.Owner.Ctx, &communityv1.UnmarkSolutionRequest{Community: "acme", PostId: other})
	stacktest.RequireCode(t, apierr.Conflict, err)
	assert.False(t,
		deflectsAfter(h.Threads.UnmarkSolution(acme.Owner.Ctx, &communityv1.UnmarkSolutionRequest{Community: "acme", PostId: solution})))
	assert.True(t, deflectsAfter(h.Threads.MarkSolution(acme.Owner.Ctx, mark)))
	assert.False(t,
		deflectsAfter(h.Threads.DeletePost(acme.Owner.Ctx, &communityv1.DeletePostRequest{Community: "acme", PostId: solution})))
}

func TestDeletedReplyKeepsItsPlaceOnlyForItsReplies(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	topic := acme.Topic(acme.Owner, "A question", "opening")
	parent := acme.Reply(acme.Owner, topic, "parent")
	child := acme.ReplyTo(parent, acme.Owner, topic, "child")
	grandchild, sibling := acme.ReplyTo(child, acme.Owner, topic, "grandchild"), acme.ReplyTo(parent, acme.Owner, topic, "sibling")
	afterDeleting := func(id string) (contents []string) {
		_, err := h.Threads.DeletePost(acme.Owner.Ctx, &communityv1.DeletePostRequest{Community: "acme", PostId: id})
		require.NoError(t, err)
		for _, post := range acme.Thread(topic).GetPosts()[1:] {
			assert.Equal(t, post.GetDeleted(), post.GetAuthor() == "")
			contents = append(contents, post.GetContent())
		}
		return contents
	}

	assert.Equal(t, []string{"", "child", "grandchild", "sibling"}, afterDeleting(parent))
	assert.Equal(t, []string{"", "", "grandchild", "sibling"}, afterDeleting(child))
	assert.Equal(t, []string{"", "sibling"}, afterDeleting(grandchild))
	assert.Empty(t, afterDeleting(sibling))
	assert.Zero(t, acme.Thread(topic).GetTopic().GetReplyCount())
	assert.NotEqual(t, parent, acme.Reply(acme.Owner, topic, "parent"), "writing a deleted post again is no repeat")
}

func TestMemberCannotDeleteWhatOthersWroteOrLocked(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	author := acme.Member("member")
	alone, answered, locked := acme.Topic(author, "Alone",
		"text"), acme.Topic(author, "Answered", "text"), acme.Topic(author, "Locked", "text")
	acme.Reply(author, alone, "Anyone?")
	acme.Reply(acme.Owner, answered, "An answer.")
	acme.Lock(locked)
	remove := func(id string) error {
		_, err := h.Threads.DeleteTopic(author.Ctx, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: id})
		return err
	}
	require.NoError(t, remove(alone))
	stacktest.RequireCode(t, apierr.Forbidden, remove(answered))
	stacktest.RequireCode(t, apierr.Locked, remove(locked))
}
