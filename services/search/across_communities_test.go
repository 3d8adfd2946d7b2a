package search_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/stack/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func openCommunity(h *stacktest.Hamlet, slug string) stacktest.Community {
	community := h.Community(slug)
	community.Update(&communityv1.UpdateCommunityRequest{Network: new("read")})
	return community
}

func findOnNetwork(t require.TestingT, h *stacktest.Hamlet, question string) *searchv1.SuggestAnswerResponse {
	found, err := h.Search.FindAnswer(context.Background(), &searchv1.FindAnswerRequest{Question: question})
	require.NoError(t, err)
	return found
}

func awaitCopies(t *testing.T, h *stacktest.Hamlet, want int) {
	t.Helper()
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, want, h.Count("SELECT count(*) FROM search.copies"))
		assert.Equal(c, want, h.Count("SELECT documents FROM search.indexes WHERE state = 'network'"))
	})
}

func TestTheSameThreadScoresAlikeInALargeAndASmallCommunity(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	const question = "How do I renew a TLS certificate?"
	large, small := openCommunity(h, "large"), h.Community("small")
	for i := range 30 {
		large.Topic(large.Owner, fmt.Sprint("Backup number ", i), "The nightly certificate of completion is missing.")
	}
	for _, community := range []stacktest.Community{large, small} {
		community.Solve(community.Reply(community.Owner, community.Topic(community.Owner, question, "Ours expires."), "Renew the certificate with certbot."))
		community.AwaitIndex()
	}

	small.Update(&communityv1.UpdateCommunityRequest{Network: new("read")})
	atOnce := findOnNetwork(t, h, question)
	awaitCopies(t, h, 34)
	settled := findOnNetwork(t, h, question)
	for _, found := range []*searchv1.SuggestAnswerResponse{atOnce, settled} {
		first, second := found.GetAnswers()[0], found.GetAnswers()[1]
		assert.ElementsMatch(t, []string{"large", "small"}, []string{first.GetCommunity(), second.GetCommunity()})
		assert.InEpsilon(t, first.GetScore(), second.GetScore(), 1e-9)
		assert.Contains(t, first.GetUrl(), "/c/"+first.GetCommunity()+"/t/")
		assert.True(t, found.GetShouldDeflect(), "two communities that have solved it are no reason to ask again")
	}
}

func TestANewlyOpenedCommunityScoresAsItWillOnceCopied(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	old, fresh := openCommunity(h, "old"), h.Community("fresh")
	for i := range 5 {
		old.Topic(old.Owner, fmt.Sprint("Backup number ", i), "text")
		fresh.Topic(fresh.Owner, fmt.Sprint("Kestrel number ", i), "text")
	}
	fresh.AwaitIndex()
	awaitCopies(t, h, 5)

	fresh.Update(&communityv1.UpdateCommunityRequest{Network: new("read")})
	atOnce := findOnNetwork(t, h, "kestrel").GetAnswers()[0].GetScore()
	awaitCopies(t, h, 10)
	// If the copy lands in the middle of the first search, it is counted twice there.
	assert.InEpsilon(t, findOnNetwork(t, h, "kestrel").GetAnswers()[0].GetScore(), atOnce, 0.5)
}

func TestWhatIsNotOnTheNetworkIsNeitherFoundNorCounted(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	open, closed := openCommunity(h, "open"), h.Community("closed")
	open.RestrictedCategory("staff")
	topic, article := open.TopicIn("support", open.Owner, "Kestrels", "text"), open.Article("Kestrel care", "text")
	awaitCopies(t, h, 2)
	before := findOnNetwork(t, h, "kestrel").GetAnswers()

	open.TopicIn("staff", open.Owner, "Kestrels", "kestrel")
	closed.Topic(closed.Owner, "Kestrels", "kestrel")
	open.AwaitIndex()
	closed.AwaitIndex()
	after := findOnNetwork(t, h, "kestrel").GetAnswers()
	require.Len(t, after, 2)
	assert.ElementsMatch(t, []string{topic, article}, []string{after[0].GetSourceId(), after[1].GetSourceId()})
	assert.InEpsilon(t, before[0].GetScore(), after[0].GetScore(), 1e-9)

	_, err := h.Communities.UpdateCategory(open.Owner.Ctx, &communityv1.UpdateCategoryRequest{Community: "open", Slug: "support", Groups: []string{"staff"}})
	require.NoError(t, err)
	left := findOnNetwork(t, h, "kestrel").GetAnswers()
	require.Len(t, left, 1, "a restriction counts from the next request")
	assert.Equal(t, article, left[0].GetSourceId())

	_, err = h.Communities.DeleteCommunity(open.Owner.Ctx, &communityv1.DeleteCommunityRequest{Community: "open"})
	require.NoError(t, err)
	assert.Empty(t, findOnNetwork(t, h, "kestrel").GetAnswers())
	awaitCopies(t, h, 0)
}
