package search_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

// shownToAnonymous is all that searches, suggestions and the network say about kestrels.
func (f forum) shownToAnonymous() (responses []string) {
	f.t.Helper()
	anonymous := stacktest.Actor{Ctx: f.t.Context()}
	responses = append(responses, f.searchAs(anonymous, "kestrel", nil).String(), f.suggestAs(anonymous, "kestrel").String())
	for _, community := range []string{f.Slug, ""} {
		found, err := f.h.Search.FindAnswer(anonymous.Ctx, &searchv1.FindAnswerRequest{
			Community: community,
			Question:  "kestrel",
			Limit:     new(int32(10)),
		})
		require.NoError(f.t, err)
		responses = append(responses, found.String())
	}
	return responses
}

func TestWithdrawnTextIsNeverShownWhileTheIndexerIsStuck(t *testing.T) {
	f := newForum(t)
	f.Update(&communityv1.UpdateCommunityRequest{Network: new("read")})
	f.RestrictedCategory("staff")
	ctx, threads, articles := f.Owner.Ctx, f.h.Threads, f.h.Articles
	topic := func(title string) string { return f.Topic(f.Owner, title, "kestrel "+title) }
	move := func(id, category string) (proto.Message, error) {
		return threads.UpdateTopic(ctx, &communityv1.UpdateTopicRequest{Community: f.Slug, TopicId: id, Category: &category})
	}
	deleted, moved, movedAside, edited := topic("secret-deleted"), topic("secret-moved"), topic("secret-aside"), topic("Edited")
	retitled, solved := f.Topic(f.Owner, "secret-title", "kestrel"), topic("Solved")
	f.Reply(f.Owner, moved, "kestrel secret-reply")
	solution, reply := f.Reply(f.Owner, solved, "secret-solution"), f.Reply(f.Owner, edited, "kestrel secret-edit")
	f.Solve(solution)
	deletedArticle, movedArticle := f.Article("secret-article", "kestrel"), f.Article("secret-guide", "kestrel")
	f.AwaitIndex()
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Zero(c, f.h.Count("SELECT count(*) FROM search.documents WHERE copy_number IS NULL"))
	})
	for _, response := range f.shownToAnonymous() {
		require.Contains(t, response, "secret")
	}

	// A replica that has frozen keeps the community's lock.
	resume := f.h.Lock("SELECT pg_advisory_xact_lock(hashtextextended('hamlet index ' || $1, 0))", f.ID)
	must := func(_ proto.Message, err error) { require.NoError(t, err) }
	must(threads.DeleteTopic(ctx, &communityv1.DeleteTopicRequest{Community: f.Slug, TopicId: deleted}))
	must(move(moved, "staff"))
	must(move(movedAside, "support"))
	must(f.h.Communities.UpdateCategory(ctx, &communityv1.UpdateCategoryRequest{
		Community: f.Slug,
		Slug:      "support",
		Groups:    []string{"staff"},
	}))
	must(threads.UpdateTopic(ctx, &communityv1.UpdateTopicRequest{Community: f.Slug, TopicId: retitled, Title: new("Retitled")}))
	must(threads.UpdatePost(ctx, &communityv1.UpdatePostRequest{Community: f.Slug, PostId: reply, Content: "kestrel"}))
	must(threads.DeletePost(ctx, &communityv1.DeletePostRequest{Community: f.Slug, PostId: solution}))
	must(articles.DeleteArticle(ctx, &communityv1.DeleteArticleRequest{Community: f.Slug, Id: deletedArticle}))
	must(articles.UpdateArticle(ctx, &communityv1.UpdateArticleRequest{Community: f.Slug, Id: movedArticle, Category: new("staff")}))

	for _, response := range f.shownToAnonymous() {
		assert.NotContains(t, response, "secret")
		assert.Contains(t, response, edited, "what has not changed is still found")
		assert.Contains(t, response, solved)
	}
	assert.Zero(t, f.search("secret", nil).GetTotal(), "a count would confirm a guess")
	assert.False(t, f.suggest("Solved kestrel").GetShouldDeflect())

	resume()
	f.AwaitIndex()
	assert.Subset(t, f.find("kestrel"), []string{moved, retitled, reply, movedArticle})
}
