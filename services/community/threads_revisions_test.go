package community_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// revisions lists them newest first, each as "writer: title: content".
func (w town) revisions(id string) (lines []string) {
	w.t.Helper()
	for cursor, more := "", true; more; more = cursor != "" {
		list, err := w.Threads.ListRevisions(w.acme.Owner.Ctx, &communityv1.ListRevisionsRequest{
			Community: "acme", PostId: id, Limit: new(int32(2)), Cursor: cursor,
		})
		require.NoError(w.t, err)
		for _, r := range list.GetRevisions() {
			lines = append(lines, r.GetWriter().GetValue()+": "+r.GetTitle()+": "+r.GetContent())
		}
		cursor = list.GetNextCursor().GetValue()
	}
	return lines
}

func TestRevisionsAreKeptUntilTheirPostIsDeleted(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	asker, owner := w.acme.Member("member"), w.acme.Owner
	topic := w.acme.Topic(asker, "Pump", "A kestrel?")
	reply, article := w.acme.Reply(asker, topic, "A kestrel."), w.acme.Article("Kestrel", "A kestrel!")
	w.must(w.Threads.UpdatePost(owner.Ctx, &communityv1.UpdatePostRequest{Community: "acme", PostId: topic, Content: "Why?"}))
	w.must(w.Threads.UpdateTopic(asker.Ctx, &communityv1.UpdateTopicRequest{Community: "acme", TopicId: topic, Title: new("Valve")}))
	w.must(w.Threads.UpdateTopic(owner.Ctx, &communityv1.UpdateTopicRequest{Community: "acme", TopicId: topic, Locked: new(true)}))
	w.must(w.Threads.UpdatePost(owner.Ctx, &communityv1.UpdatePostRequest{Community: "acme", PostId: reply, Content: "Air."}))
	w.must(w.Articles.UpdateArticle(w.acme.Member("moderator").Ctx, &communityv1.UpdateArticleRequest{
		Community: "acme", Id: article, Title: new("Priming"), Content: new("Fill it."),
	}))

	assert.Equal(t, []string{"A member: Valve: Why?", "Owner: Pump: Why?", "A member: Pump: A kestrel?"}, w.revisions(topic))
	assert.Equal(t, []string{"Owner: : Air.", "A member: : A kestrel."}, w.revisions(reply))
	assert.Equal(t, []string{"A moderator: Priming: Fill it.", "Owner: Kestrel: A kestrel!"}, w.revisions(article))

	w.must(w.Threads.DeleteTopic(owner.Ctx, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: topic}))
	w.must(w.Articles.DeleteArticle(owner.Ctx, &communityv1.DeleteArticleRequest{Community: "acme", Id: article}))
	assert.Zero(t, w.Count("SELECT count(*) FROM community.revisions"))
}
