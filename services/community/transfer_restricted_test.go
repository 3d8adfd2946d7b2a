package community_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func group(slug string) *communityv1.Record {
	return &communityv1.Record{Id: slug, Kind: &communityv1.Record_Group{Group: &communityv1.GroupRecord{Slug: slug}}}
}

func category(slug string, groups ...string) *communityv1.Record {
	return &communityv1.Record{
		Id: slug, Kind: &communityv1.Record_Category{Category: &communityv1.CategoryRecord{Slug: slug, GroupIds: groups}},
	}
}

func topicIn(categoryID, slug string) *communityv1.Record {
	record := topic(slug, "A title")
	record.GetTopic().CategoryId, record.GetTopic().Slug = categoryID, slug
	return record
}

func article(id, content string) *communityv1.Record {
	return &communityv1.Record{Id: id, Revision: content, Kind: &communityv1.Record_Article{
		Article: &communityv1.ArticleRecord{Title: id, AuthorId: "asker", Content: content},
	}}
}

func restricted(record *communityv1.Record) *communityv1.Record {
	record.Restricted = true
	return record
}

func TestSlugCollisionsNeverExposeRestrictedContent(t *testing.T) {
	t.Parallel()
	f := start(t)
	insider := f.community.Member("member")
	f.community.RestrictedCategory("staff", insider)
	f.community.TopicIn("support", insider, "Ours", "text")
	f.community.TopicIn("general", insider, "Also ours", "text")

	assert.Equal(t, slices.Repeat([]string{"created"}, 7), f.send(
		group("staff"), category("staff", "staff"), category("support", "staff"), category("general"),
		restricted(topicIn("staff", "pay")), restricted(topicIn("support", "discount")), topicIn("general", "open")))
	for slug, want := range map[string]string{"pay": "staff-2", "discount": "support-2", "open": "general", "ours": "support"} {
		assert.Equal(t, want, f.community.Thread(slug).GetTopic().GetCategory())
		_, err := f.Threads.GetTopic(insider.Ctx, &communityv1.GetTopicRequest{Community: "acme", TopicId: slug})
		if slug == "open" || slug == "ours" {
			require.NoError(t, err)
		} else {
			stacktest.RequireCode(t, apierr.NotFound, err)
		}
	}
}

func TestRestrictedContentIsSkippedRatherThanShown(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.send(category("ideas"), topicIn("ideas", "open"), article("guide", "open text"), group("gone"))
	f.Exec("DELETE FROM community.groups")

	const exposed = "comes from a restricted category, and its place here is open to all"
	assert.Equal(t, []string{
		"one of its groups is missing or was skipped", "one of its groups has been deleted", "its category is missing or was skipped",
		exposed, exposed, exposed, "is restricted at its source, and open to all here: move it, or restrict its category",
	}, f.send(
		category("support", "unsent"), category("general", "gone"), topicIn("support", "orphan"),
		restricted(topicIn("ideas", "secret")), restricted(answerRecord("a", "open", 2)),
		restricted(article("new", "secret")), restricted(article("guide", "secret"))))

	guide := restricted(article("guide", "open text"))
	guide.GetArticle().CategoryId = "staff"
	assert.Equal(t, []string{"created", "created", "updated", "created", "updated"}, f.send(
		group("staff"), category("staff", "staff"), restricted(topicIn("staff", "open")), restricted(answerRecord("a", "open", 2)), guide))
	f.community.AwaitIndex()
	found, err := f.Search.Search(f.community.Member("member").Ctx, &searchv1.SearchRequest{Community: "acme", Query: "open"})
	require.NoError(t, err)
	assert.Empty(t, found.GetResults(), "both have moved to the restricted category")
}

func TestSlugsAreKeptWhereTheyAreFree(t *testing.T) {
	t.Parallel()
	f := start(t)
	taken := f.community.Topic(f.community.Owner, "Taken", "text")
	f.send(topicIn("", "taken"), topicIn("", taken), topicIn("", "a-title-2"))
	for slug, want := range map[string]string{"a-title": "post taken", "a-title-2": "post a-title-2", "a-title-3": "post " + taken} {
		assert.Equal(t, want, f.community.Thread(slug).GetPosts()[0].GetContent())
	}
}

func TestAPlaceholderHoldsAcrossBatchesAndOnlyAModeratorsLockRefusesReplies(t *testing.T) {
	t.Parallel()
	f := start(t)
	placeholder := answerRecord("gone", "q", 2)
	placeholder.GetReply().Body = &communityv1.ReplyRecord_Deleted{Deleted: &communityv1.DeletedPostRecord{}}
	lock := &communityv1.Record{Id: "q", Kind: &communityv1.Record_Lock{Lock: &communityv1.LockRecord{TopicId: "q"}}}
	var outcomes []string
	for _, record := range []*communityv1.Record{
		topic("q", "Pumps"), placeholder, comment("child", "gone", 3), solution("q", "gone"), lock, answerRecord("late", "q", 4),
	} {
		outcomes = append(outcomes, f.send(record)...)
	}
	assert.Equal(t, []string{
		"created", "created", "created", "the accepted reply has been deleted", "created", "created",
	}, outcomes)
	assert.EqualValues(t, 2, f.community.Thread("pumps").GetTopic().GetReplyCount())

	f.send(topic("v", "Valves"))
	f.community.Lock(f.community.Thread("valves").GetTopic().GetId())
	assert.Equal(t, []string{"its topic is locked"}, f.send(answerRecord("unwanted", "v", 2)))
}
