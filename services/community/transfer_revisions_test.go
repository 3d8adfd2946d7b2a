package community_test

import (
	"cmp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const (
	editKept = "was edited in Hamlet, and the edit is kept"
	outdated = "is older than what was imported before, which is kept"
)

func revised(record *communityv1.Record, content string, onDay int) *communityv1.Record {
	post := cmp.Or(record.GetTopic().GetPost(), record.GetReply().GetPost())
	record.Revision, post.Content, post.EditedAt = content, content, timestamppb.New(day(onDay))
	return record
}

func (f fixture) overwrite(records ...*communityv1.Record) []string {
	f.t.Helper()
	return f.sendRequest(&communityv1.ImportRequest{Source: "forum", Records: records, Overwrite: true})
}

func TestPostsFollowTheirSourceUnlessEdited(t *testing.T) {
	t.Parallel()
	for name, afterFirstImport := range map[string]string{
		"imported by this release":  "SELECT",
		"imported without any hash": "UPDATE community.imported_records SET text_hash = '', as_of = NULL",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t)
			thread := func(content string, onDay int) []*communityv1.Record {
				return []*communityv1.Record{
					revised(topic("q", "Pumps "+content), content, onDay), revised(answerRecord("a", "q", 2), content, onDay),
					revised(answerRecord("b", "q", 3), content, onDay), revised(topic("r", "Valves"), content, onDay),
				}
			}
			f.send(thread("kestrel", 10)...)
			f.Exec(afterFirstImport)
			owner, edited := f.community.Owner.Ctx, f.community.Thread("pumps-kestrel").GetPosts()[2].GetId()
			_, err := f.Threads.UpdatePost(owner, &communityv1.UpdatePostRequest{Community: "acme", PostId: edited, Content: "ours"})
			require.NoError(t, err)
			_, err = f.Threads.UpdateTopic(owner, &communityv1.UpdateTopicRequest{Community: "acme", TopicId: "valves", Title: new("Ours")})
			require.NoError(t, err)
			move := &communityv1.UpdateTopicRequest{Community: "acme", TopicId: "pumps-kestrel", Category: new("support")}
			_, err = f.Threads.UpdateTopic(owner, move)
			require.NoError(t, err)

			assert.Equal(t, []string{outdated, outdated}, f.send(thread("older", 9)[:2]...))
			assert.Equal(t, []string{"updated", "updated", editKept, editKept}, f.send(thread("vulture", 11)...))
			now := f.community.Thread("pumps-kestrel")
			assert.Equal(t, "Pumps vulture", now.GetTopic().GetTitle())
			assert.Equal(t, "support", now.GetTopic().GetCategory())
			assert.Equal(t, day(11), now.GetPosts()[1].GetEditedAt().AsTime())
			assert.Equal(t, "ours", now.GetPosts()[2].GetContent())

			assert.Equal(t, []string{"unchanged", "unchanged", "updated", "updated"}, f.overwrite(thread("vulture", 11)...))
			assert.Equal(t, []string{outdated, outdated, outdated, outdated}, f.overwrite(thread("kestrel", 10)...))
			f.community.AwaitIndex()
			assert.Empty(t, f.community.Find("kestrel or ours"))
		})
	}
}

func TestWhatARevisionMayChange(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.send(topic("q", "Pumps"), answerRecord("a", "q", 2), answerRecord("b", "q", 3), solution("q", "a"))

	assert.Equal(t, []string{"updated", "updated"}, f.send(topic("q", "Valves"), solution("q", "b")),
		"without revisions, they are compared")
	thread := f.community.Thread("pumps")
	assert.Equal(t, "post b", f.contentOf(thread.GetSolutionPostId().GetValue()))
	f.community.Solve(f.community.Reply(f.community.Owner, "pumps", "ours"))
	assert.Equal(t, []string{editKept}, f.send(solution("q", "a")))
	assert.Equal(t, []string{"updated"}, f.overwrite(solution("q", "a")))

	withdrawal := &communityv1.Record{Id: "q", Kind: &communityv1.Record_SolutionRemoval{
		SolutionRemoval: &communityv1.SolutionRemovalRecord{TopicId: "q"},
	}}
	assert.Equal(t, []string{"removed"}, f.send(withdrawal))
	assert.Equal(t, []string{"updated"}, f.send(solution("q", "a")), "its source may accept it again")
	f.community.Solve(f.community.Reply(f.community.Owner, "pumps", "ours too"))
	assert.Equal(t, []string{editKept}, f.send(withdrawal))

	for _, outcome := range f.overwrite(revised(answerRecord("a", "q", 20), "another site's", 21),
		revised(topic("b", "A topic"), "text", 21)) {
		assert.Contains(t, outcome, "has the id of another post")
	}
	assert.Contains(t, f.send(restricted(revised(answerRecord("a", "q", 2), "secret", 21)))[0], "its place here is open to all")
	assert.Contains(t, f.send(restricted(topic("q", "Valves")))[0], "is restricted at its source")
}

func (f fixture) contentOf(postID string) (content string) {
	f.t.Helper()
	require.NoError(f.t, f.DB.QueryRow(f.t.Context(), "SELECT content FROM community.posts WHERE id = $1", postID).Scan(&content))
	return content
}

func TestAnArticleIsListedOnceForEachOfItsSources(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.send(article("guide", "text"))
	for i := range 3 {
		origin := &communityv1.OriginRecord{Source: strconv.Itoa(i), Kind: "article", TargetId: "guide"}
		f.send(&communityv1.Record{Id: "guide.md", Kind: &communityv1.Record_Origin{Origin: origin}})
	}
	var sources []string
	req := &communityv1.ListImportedArticlesRequest{Community: "acme", Limit: new(int32(1))}
	for len(sources) == 0 || req.GetCursor() != "" {
		page, err := f.transfer.ListImportedArticles(f.community.Owner.Ctx, req)
		require.NoError(t, err)
		sources, req.Cursor = append(sources, page.GetArticles()[0].GetSource()), page.GetNextCursor().GetValue()
	}
	assert.Equal(t, []string{"0", "1", "2", "forum"}, sources)
}
