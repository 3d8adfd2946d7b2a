package community_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (w town) tagged(category, title string, tags ...string) string {
	w.t.Helper()
	topic, err := w.Threads.CreateTopic(w.acme.Owner.Ctx, &communityv1.CreateTopicRequest{
		Community: "acme", Category: category, Title: title, Content: "Why?", Tags: tags,
	})
	require.NoError(w.t, err)
	return topic.GetTopicId()
}

// tags lists what a caller sees, each as "name count", a page of two at a time.
func (w town) tags(caller stacktest.Actor, mentionedIn string) (lines []string) {
	w.t.Helper()
	for req := (&communityv1.ListTagsRequest{Community: "acme", MentionedIn: mentionedIn, Limit: new(int32(2))}); ; {
		list, err := w.Tags.ListTags(caller.Ctx, req)
		require.NoError(w.t, err)
		for _, tag := range list.GetTags() {
			lines = append(lines, fmt.Sprint(tag.GetName(), " ", tag.GetCount()))
		}
		if req.Cursor = list.GetNextCursor().GetValue(); req.GetCursor() == "" {
			return lines
		}
	}
}

func TestTagsAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	id := w.tagged("general", "Linking", " C++ ", "c#", "#C", "Rate  Limiting", "ｃ")
	assert.Equal(t, []string{"c", "c#", "c++", "rate-limiting"}, w.acme.Thread(id).GetTopic().GetTags())
	w.tagged("general", "Builds", "c++", ".net", "pods")
	assert.ElementsMatch(t, []string{"c++ 2", "rate-limiting 1", "pods 1"}, w.tags(w.acme.Owner, "Is rate limiting per pod slow in C++?"))

	list, err := w.Threads.ListTopics(t.Context(), &communityv1.ListTopicsRequest{Community: "acme", Tag: "C#"})
	require.NoError(t, err)
	require.Len(t, list.GetTopics(), 1)
	assert.Equal(t, id, list.GetTopics()[0].GetId())

	for _, tags := range [][]string{{"a", "b", "c", "d", "e", "f"}, {"a,b"}, {""}, {".."}, {"a/b"}, {fmt.Sprintf("%036d", 0)}} {
		_, err := w.Threads.UpdateTopic(w.acme.Owner.Ctx, &communityv1.UpdateTopicRequest{Community: "acme", TopicId: id, Tags: tags})
		stacktest.RequireCode(t, apierr.InvalidRequest, err)
	}
	w.must(w.Threads.UpdateTopic(w.acme.Owner.Ctx, &communityv1.UpdateTopicRequest{Community: "acme", TopicId: id, Title: new("Loading")}))
	assert.Len(t, w.acme.Thread(id).GetTopic().GetTags(), 4)
	w.must(w.Threads.UpdateTopic(w.acme.Owner.Ctx, &communityv1.UpdateTopicRequest{
		Community: "acme", TopicId: id, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"tags"}},
	}))
	assert.Empty(t, w.acme.Thread(id).GetTopic().GetTags())
}

func TestATagShowsNothingOfWhatIsHiddenOrDeleted(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	member := w.acme.Member("member")
	w.acme.RestrictedCategory("staff")
	w.tagged("general", "Pumps", "pump")
	hidden := w.tagged("staff", "Plans", "pump", "merger")
	assert.Equal(t, []string{"pump 1"}, w.tags(member, ""))
	assert.Equal(t, []string{"pump 2", "merger 1"}, w.tags(w.acme.Owner, ""))
	_, err := w.Notifications.PutWatch(member.Ctx, &communityv1.PutWatchRequest{Community: "acme", Kind: "tags", Target: "merger"})
	stacktest.RequireCode(t, apierr.NotFound, err)

	w.must(w.Threads.DeleteTopic(w.acme.Owner.Ctx, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: hidden}))
	assert.Zero(t, w.Count("SELECT count(*) FROM community.topics WHERE 'merger' = ANY(tags)"))
}

func TestMergingTagsKeepsTheirWatchers(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	watcher := w.acme.Member("member")
	w.acme.RestrictedCategory("staff")
	w.tagged("general", "Both", "k8s", "kubernetes", "helm")
	w.must(w.Articles.CreateArticle(w.acme.Owner.Ctx, &communityv1.CreateArticleRequest{
		Community: "acme", Title: "Clusters", Content: "Two.", Tags: []string{"k8s"},
	}))
	w.watch(watcher, "tags", "K8s")

	merged, err := w.Tags.RenameTag(w.acme.Owner.Ctx, &communityv1.RenameTagRequest{Community: "acme", Tag: "k8s", Name: "kubernetes"})
	require.NoError(t, err)
	assert.EqualValues(t, 2, merged.GetCount())
	assert.Equal(t, []string{"kubernetes 2", "helm 1"}, w.tags(watcher, ""))

	w.tagged("general", "Tagged at once", "kubernetes")
	w.tagged("staff", "Hidden", "kubernetes")
	w.tagged("general", "Other", "helm")
	w.must(w.Threads.UpdateTopic(w.acme.Owner.Ctx, &communityv1.UpdateTopicRequest{
		Community: "acme", TopicId: w.tagged("general", "Tagged later"), Tags: []string{"kubernetes"},
	}))
	assert.ElementsMatch(t, []string{"topic: Tagged at once", "topic: Tagged later"}, w.unread(watcher))
}

func TestAnApproverEditsTags(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	_, err := w.Threads.CreateTopic(w.acme.GatedAgent().Ctx, &communityv1.CreateTopicRequest{
		Community: "acme", Category: "general", Title: "Pumps", Content: "Why?", Tags: []string{"urgent"},
	})
	id := stacktest.RequireCode(t, apierr.ApprovalRequired, err).Details["approval_id"]
	assert.Empty(t, w.tags(w.acme.Owner, ""))
	w.must(w.Approvals.Approve(w.acme.Owner.Ctx, &approvalsv1.ApproveRequest{Community: "acme", Id: id, Tags: []string{"pump"}}))
	w.settle()
	assert.Equal(t, []string{"pump"}, w.acme.Thread(id).GetTopic().GetTags())
}

func TestImportingTagsAgainKeepsWhatModeratorsDid(t *testing.T) {
	t.Parallel()
	f := start(t)
	tags := func(names ...string) *communityv1.Record {
		return &communityv1.Record{Id: "q", Kind: &communityv1.Record_Tags{Tags: &communityv1.TagsRecord{TopicId: "q", Names: names}}}
	}
	present := func() []string { return f.community.Thread("pumps").GetTopic().GetTags() }
	f.send(topic("q", "Pumps"))
	assert.Equal(t, []string{"created"}, f.send(tags("pump")))
	assert.Equal(t, []string{"updated"}, f.send(tags("valve", "pump")))
	assert.Equal(t, []string{"unchanged"}, f.send(tags("pump", "valve")))
	assert.Equal(t, []string{"pump", "valve"}, present())

	f.Exec("UPDATE community.topics SET tags = '{ours}'")
	f.send(tags("theirs"))
	assert.Equal(t, []string{"ours"}, present())
	f.overwrite(tags("theirs"))
	assert.Equal(t, []string{"theirs"}, present())
}
