package search_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func TestTagsFilterASearchAndEmbedNothingAgain(t *testing.T) {
	f, model := newHybridForum(t)
	parking, repair := f.Topic(f.Owner, "Bicycle parking", "In the yard."), f.Topic(f.Owner, "Bicycle repair", "In the shed.")
	reply := f.Reply(f.Owner, parking, "Bring a lock.")
	f.awaitEmbeddings()
	model.down.Store(true)
	for id, tags := range map[string][]string{parking: {"c", "c++"}, repair: {"c#", "c++"}} {
		_, err := f.h.Threads.UpdateTopic(f.Owner.Ctx, &communityv1.UpdateTopicRequest{Community: f.Slug, TopicId: id, Tags: tags})
		require.NoError(t, err)
	}
	_, err := f.h.Tags.RenameTag(f.Owner.Ctx, &communityv1.RenameTagRequest{Community: f.Slug, Tag: "c#", Name: "csharp"})
	require.NoError(t, err)
	f.AwaitIndex()
	assert.Zero(t, f.status().GetEmbeddingsPending())

	with := func(tags ...string) *searchv1.SearchResponse {
		return f.search("bicycle", &searchv1.SearchFilters{Tags: tags})
	}
	assert.ElementsMatch(t, []string{parking, reply}, sourceIDs(with("C").GetResults()))
	assert.Equal(t, []string{repair}, sourceIDs(with("c++", "csharp").GetResults()))
	assert.Equal(t, []string{"c++", "csharp"}, with("csharp").GetResults()[0].GetTags())
	assert.Contains(t, with("c#").GetHint(), "filters.tags")
	assert.Empty(t, f.find("csharp"), "a tag is not a word of the text")

	model.down.Store(false)
	f.awaitEmbeddings()
	assert.Len(t, f.suggest("bike").GetAnswers(), 2)
}
