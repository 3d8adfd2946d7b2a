package search_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func (f forum) setNetwork(mode string) forum {
	f.t.Helper()
	f.Update(&communityv1.UpdateCommunityRequest{Network: &mode})
	return f
}

func (f forum) findAnswer(question string) *searchv1.SuggestAnswerResponse {
	f.t.Helper()
	response, err := f.h.Search.FindAnswer(f.t.Context(), &searchv1.FindAnswerRequest{Question: question})
	require.NoError(f.t, err)
	return response
}

func (f forum) onNetwork(question string) []string {
	f.t.Helper()
	return sourceIDs(f.findAnswer(question).GetAnswers())
}

// awaitCopies returns once the network's index has so many documents, and is not changing.
func (f forum) awaitCopies(count int) {
	f.t.Helper()
	f.findAnswer("anything")
	stacktest.Eventually(f.t, func(c *assert.CollectT) {
		assert.Equal(c, count, f.h.Count("SELECT count(copy_number) FROM search.documents"))
		assert.Zero(c, f.h.Count("SELECT count(*) FROM search.indexes WHERE recopy_after IS NOT NULL"))
	})
}

// freeze takes the community's lock, so that its index and its copies stay as they are.
func (f forum) freeze() (thaw func()) {
	f.t.Helper()
	f.AwaitIndex()
	tx, err := f.h.DB.Begin(f.t.Context())
	require.NoError(f.t, err)
	thaw = func() { _ = tx.Rollback(context.WithoutCancel(f.t.Context())) }
	f.t.Cleanup(thaw)
	_, err = tx.Exec(f.t.Context(), "SELECT pg_advisory_xact_lock(hashtextextended('hamlet index ' || $1::text, 0))", f.ID)
	require.NoError(f.t, err)
	return thaw
}

func TestTwoCommunitiesThatSolvedTheSameQuestionDeflect(t *testing.T) {
	f := newForum(t).setNetwork("read")
	const question = "How do I rotate the signing key?"
	homes := map[string]string{}
	for _, home := range []forum{f, f.neighbour().setNetwork("open")} {
		solution := home.Reply(home.Owner, home.Topic(home.Owner, question, "It expires."), "Run the rotate command.")
		home.Solve(solution)
		home.AwaitIndex()
		homes[solution] = home.Slug
	}
	f.awaitCopies(4)

	response := f.findAnswer(question)
	assert.True(t, response.GetShouldDeflect())
	require.Len(t, response.GetAnswers(), 2)
	for _, answer := range response.GetAnswers() {
		assert.Equal(t, homes[answer.GetSourceId()], answer.GetCommunity())
		assert.Contains(t, answer.GetUrl(), "/c/"+answer.GetCommunity()+"/t/")
		assert.Equal(t, "general", answer.GetCategory().GetValue())
	}

	named, err := f.h.Search.FindAnswer(t.Context(), &searchv1.FindAnswerRequest{Community: f.Slug, Question: question})
	require.NoError(t, err)
	require.Len(t, named.GetAnswers(), 1)
	assert.Equal(t, f.Slug, named.GetAnswers()[0].GetCommunity())
	assert.Nil(t, f.suggest(question).GetAnswers()[0].Community)
	f.setNetwork("closed")
	_, err = f.h.Search.FindAnswer(f.Owner.Ctx, &searchv1.FindAnswerRequest{Community: f.Slug, Question: question})
	stacktest.RequireCode(t, apierr.NotFound, err)
}

func TestALargeAndASmallCommunityScoreAlike(t *testing.T) {
	large := newForum(t).setNetwork("read")
	small := large.neighbour().setNetwork("read")
	large.fill(300, "Disk notes", "a longer text that is about some other matter")
	var twins []string
	for _, f := range []forum{large, small} {
		twins = append(twins, f.Article("Disk quota", "Raise it."))
		f.AwaitIndex()
	}
	large.awaitCopies(302)
	answers := large.findAnswer("disk quota").GetAnswers()
	require.ElementsMatch(t, twins, sourceIDs(answers[:2]))
	assert.InEpsilon(t, answers[0].GetScore(), answers[1].GetScore(), 1e-12)
}

func TestWhatIsOffTheNetworkNeitherAppearsNorCrowdsNorCounts(t *testing.T) {
	f := newForum(t).setNetwork("read")
	open := f.Article("Notes", "On the disk quota.")
	f.AwaitIndex()
	f.awaitCopies(1)
	before := f.findAnswer("disk quota salaries").GetAnswers()[0].GetScore()

	closed := f.neighbour()
	closed.fill(1100, "Disk quota", "salaries")
	closed.Article("Disk quota", "Salaries.")
	private := f
	private.Community = f.h.Community("private")
	private.setNetwork("open").Update(&communityv1.UpdateCommunityRequest{Visibility: new("private")})
	private.findAnswer("anything")
	private.Article("Disk quota", "Salaries.")
	f.RestrictedCategory("staff")
	f.TopicIn("staff", f.Owner, "Disk quota", "Salaries.")
	for _, each := range []forum{f, closed, private} {
		each.AwaitIndex()
	}
	f.awaitCopies(1)
	answers := f.findAnswer("disk quota salaries").GetAnswers()
	require.Equal(t, []string{open}, sourceIDs(answers))
	assert.InEpsilon(t, before, answers[0].GetScore(), 1e-12)
}

func TestOpeningAndClosingDoNotWaitForTheIndexer(t *testing.T) {
	f := newForum(t)
	neighbour := f.neighbour().setNetwork("read")
	f.fill(1100, "Quota", "quota")
	f.RestrictedCategory("staff")
	f.TopicIn("staff", f.Owner, "Salaries", "Bands.")
	topic, article := f.Topic(f.Owner, "Backups", "Nightly."), f.Article("Backups", "Weekly.")
	both := []string{topic, article}

	thaw := f.freeze()
	assert.Empty(t, f.onNetwork("backups"))
	f.setNetwork("read")
	assert.ElementsMatch(t, both, f.onNetwork("backups salaries"))
	thaw()
	f.awaitCopies(1102)
	assert.ElementsMatch(t, both, f.onNetwork("backups salaries"))
	other := neighbour.Article("Notes", "On the quota.")
	neighbour.AwaitIndex()

	thaw = f.freeze()
	_, err := f.h.Communities.UpdateCategory(f.Owner.Ctx, &communityv1.UpdateCategoryRequest{
		Community: f.Slug,
		Slug:      "general",
		Groups:    []string{"staff"},
	})
	require.NoError(t, err)
	assert.Equal(t, []string{article}, f.onNetwork("backups"))
	f.Update(&communityv1.UpdateCommunityRequest{Visibility: new("private")})
	assert.Equal(t, []string{other}, f.onNetwork("quota backups"))
	f.Update(&communityv1.UpdateCommunityRequest{Visibility: new("public"), Network: new("closed")})
	assert.Equal(t, []string{other}, f.onNetwork("quota backups"))
	thaw()
	f.awaitCopies(1)
}

func TestCopiesFollowTheContent(t *testing.T) {
	f := newForum(t).setNetwork("read")
	topic := f.Topic(f.Owner, "Colours", "Crimson.")
	reply := f.Reply(f.Owner, topic, "Ochre.")
	f.AwaitIndex()
	f.awaitCopies(2)
	f.changePost(topic, "content = 'Scarlet.'")
	f.changePost(reply, "deleted_at = now()")
	f.Article("Shapes", "Round.")
	f.AwaitIndex()
	assert.Empty(t, f.onNetwork("crimson ochre"))
	assert.Equal(t, []string{topic}, f.onNetwork("scarlet"))

	f.h.Exec("DELETE FROM community.communities WHERE id = $1", f.ID)
	assert.Empty(t, f.onNetwork("scarlet"))
	f.awaitCopies(0)
}

func TestADeletedCommunitysWordsLeaveTheNetworksIndex(t *testing.T) {
	f := newForum(t).setNetwork("read")
	neighbour := f.neighbour().setNetwork("read")
	f.Article("Kestrel", "Words.")
	f.awaitCopies(1)
	// With these, the one copy is a small share of a merged segment.
	for range 3 {
		neighbour.fill(50, "Buzzard", "words")
		neighbour.Article("Buzzard", "Words.")
		neighbour.AwaitIndex()
	}
	require.NotZero(t, f.blocksWith("kestrel"))

	f.h.Exec("DELETE FROM community.communities WHERE id = $1", f.ID)
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Zero(c, f.blocksWith("kestrel")) })
	assert.Len(t, f.onNetwork("buzzard"), 5)
}

func TestTheListIsKeptWhileTheNetworkStaysTheSame(t *testing.T) {
	f := newForum(t).setNetwork("read")
	article := f.Article("Backups", "Weekly.")
	f.AwaitIndex()
	f.awaitCopies(1)
	// Every fetch of the list would now fail.
	f.h.Exec("ALTER VIEW community.network_communities RENAME TO gone")
	assert.Equal(t, []string{article}, f.onNetwork("backups"))

	f.setNetwork("open")
	_, err := f.h.Search.FindAnswer(t.Context(), &searchv1.FindAnswerRequest{Question: "backups"})
	stacktest.RequireCode(t, apierr.Internal, err)
}

func TestAJoiningCommunityScoresAsItWillOnceCopied(t *testing.T) {
	f := newForum(t)
	neighbour := f.neighbour().setNetwork("read")
	for _, number := range []string{"one", "two", "three"} {
		neighbour.Article("Quota "+number, "Limits.")
		f.Article("Backups "+number, "Nightly.")
	}
	f.awaitCopies(3)

	thaw := f.freeze()
	joining := f.setNetwork("read").findAnswer("backups").GetAnswers()[0].GetScore()
	thaw()
	f.awaitCopies(6)
	assert.InEpsilon(t, f.findAnswer("backups").GetAnswers()[0].GetScore(), joining, 1e-12)
}
