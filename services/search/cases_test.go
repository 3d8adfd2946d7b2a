package search_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestAQuestionTellsWordsApartAsAQueryDoes(t *testing.T) {
	f := newForum(t)
	topic := func(content string) string { return f.Topic(f.Owner, "Untitled", content) }
	cpp, sharp, c := topic("Templates in C++."), topic("Delegates in C#."), topic("Pointers in C.")
	json, nginx := topic("Call json.Unmarshal(data)."), topic("Edit /etc/nginx/nginx.conf after v1.2.3.")
	shanghai, who := topic("我家在上海东边"), topic("Tickets for The Who.")
	cafes := []string{topic("A cafe."), topic("Un caf\u00e9."), topic("Un cafe\u0301.")}
	identifier, apart := topic("Raise max_connections, then restart Postgres."), topic("Max idle connections.")
	f.AwaitIndex()

	answers := func(question string) []string { return sourceIDs(f.suggest(question).GetAnswers()) }
	for question, want := range map[string][]string{
		"What is c++?": {cpp}, "What is c#?": {sharp}, "What is c?": {c},
		"Why Unmarshal?": {json}, "Where is nginx.conf?": {nginx}, "What about 1.2.3?": {nginx},
		"上海": {shanghai}, "the who": {who},
		"cafe": cafes, "caf\u00e9": cafes, "cafe\u0301": cafes,
		"-templates": {cpp}, "!!!": nil,
	} {
		assert.ElementsMatch(t, want, answers(question), question)
	}
	assert.Equal(t, []string{identifier, apart}, answers("What is max_connections?"))
}

func TestAWordThatIsOnlyInHiddenContentIsInNoResultTotalOrProfile(t *testing.T) {
	f := newForum(t)
	neighbour, author, agent := f.neighbour(), f.Member("member"), f.GatedAgent()
	f.RestrictedCategory("staff", author)
	open := f.Topic(author, "In the open", "For all.")
	f.Solve(f.Reply(author, f.TopicIn("staff", author, "Zeppelin restricted", "Hidden."), "Hidden too."))

	_, err := f.h.Members.PutMember(author.Ctx, &communityv1.PutMemberRequest{Community: neighbour.Slug, UserId: author.ID})
	require.NoError(t, err)
	neighbour.Solve(neighbour.Reply(author, neighbour.Topic(author, "Zeppelin elsewhere", "Foreign."), "Foreign too."))

	_, err = f.h.Threads.CreateTopic(agent.Ctx, &communityv1.CreateTopicRequest{
		Community: f.Slug,
		Category:  "general",
		Title:     "Zeppelin pending",
		Content:   "Held.",
	})
	stacktest.RequireCode(t, apierr.ApprovalRequired, err)
	_, err = f.h.Threads.CreateReply(agent.Ctx, &communityv1.CreateReplyRequest{
		Community: f.Slug,
		TopicId:   open,
		Content:   "Zeppelin pending.",
	})
	stacktest.RequireCode(t, apierr.ApprovalRequired, err)

	// These are indexed first, and hidden afterwards. The replies have the word only from their titles.
	deleted, moved := f.Topic(author, "Zeppelin deleted", "Soon gone."), f.Topic(author, "Zeppelin moved", "Soon hidden.")
	f.Solve(f.Reply(author, deleted, "Gone with it."))
	f.Solve(f.Reply(author, moved, "Hidden with it."))
	reply, article := f.Reply(author, open, "Zeppelin retracted."), f.Article("Zeppelin withdrawn", "Soon gone.")
	f.AwaitIndex()
	neighbour.AwaitIndex()
	require.EqualValues(t, 6, f.searchAs(agent, "zeppelin", nil).GetTotal())

	_, err = f.h.Threads.DeleteTopic(f.Owner.Ctx, &communityv1.DeleteTopicRequest{Community: f.Slug, TopicId: deleted})
	require.NoError(t, err)
	_, err = f.h.Threads.UpdateTopic(f.Owner.Ctx, &communityv1.UpdateTopicRequest{
		Community: f.Slug,
		TopicId:   moved,
		Category:  new("staff"),
	})
	require.NoError(t, err)
	_, err = f.h.Threads.DeletePost(f.Owner.Ctx, &communityv1.DeletePostRequest{Community: f.Slug, PostId: reply})
	require.NoError(t, err)
	_, err = f.h.Articles.DeleteArticle(f.Owner.Ctx, &communityv1.DeleteArticleRequest{Community: f.Slug, Id: article})
	require.NoError(t, err)
	f.AwaitIndex()

	for _, caller := range []stacktest.Actor{{Ctx: t.Context()}, f.Member("member"), agent} {
		found := f.searchAs(caller, "zeppelin or open", nil)
		assert.Equal(t, []string{open}, sourceIDs(found.GetResults()))
		assert.EqualValues(t, 1, found.GetTotal())
		assert.Equal(t, []string{open}, sourceIDs(f.suggestAs(caller, "Is the zeppelin open?").GetAnswers()))

		for id, topics := range map[string]int{author.ID: 1, agent.ID: 0} {
			profile, err := f.h.Members.GetUserContext(caller.Ctx, &communityv1.GetUserContextRequest{Community: f.Slug, UserId: id})
			require.NoError(t, err)
			assert.NotContains(t, profile.String(), "Zeppelin")
			assert.Len(t, profile.GetRecentTopics(), topics)
			assert.EqualValues(t, topics, profile.GetActivity().GetTopicsCreated())
			assert.Zero(t, profile.GetActivity().GetRepliesPosted())
			assert.Zero(t, profile.GetActivity().GetSolutionsAuthored())
		}
	}
}
