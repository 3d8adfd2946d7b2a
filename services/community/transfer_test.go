package community_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func solvedThread() []*communityv1.Record {
	return []*communityv1.Record{
		topic("q", "Pumps"), answerRecord("late", "q", 9), answerRecord("early", "q", 3),
		comment("on-q", "q", 2), comment("on-early", "early", 4), comment("deep", "on-early", 5), solution("q", "early"),
	}
}

func TestAThreadIsTheSameHoweverItIsBatched(t *testing.T) {
	t.Parallel()
	for _, size := range []int{1, 3, 7} {
		t.Run(strconv.Itoa(size), func(t *testing.T) {
			t.Parallel()
			f := start(t)
			for records := range slices.Chunk(solvedThread(), size) {
				require.Equal(t, slices.Repeat([]string{"created"}, len(records)), f.send(records...))
			}

			thread := f.community.Thread("pumps")
			contentOf := map[string]string{}
			var posts []string
			for _, p := range thread.GetPosts() {
				contentOf[p.GetId()] = p.GetContent()
				posts = append(posts, fmt.Sprintf("%d %s <%s>", p.GetDepth(), p.GetContent(), contentOf[p.GetParentPostId().GetValue()]))
				assert.Equal(t, "imported", p.GetAuthorKind())
			}
			assert.Equal(t, []string{
				"0 post q <>",
				"1 post on-q <post q>",
				"0 post early <>",
				"1 post on-early <post early>",
				"2 post deep <post on-early>",
				"0 post late <>",
			}, posts)
			assert.Equal(t, "post early", contentOf[thread.GetSolutionPostId().GetValue()])
			assert.EqualValues(t, 5, thread.GetTopic().GetReplyCount())
			assert.Equal(t, day(1), thread.GetTopic().GetCreatedAt().AsTime())
			assert.Equal(t, day(9), thread.GetTopic().GetLastActivityAt().AsTime())
			assert.Equal(t, 6, f.Count("SELECT count(*) FROM community.posts JOIN community.content_versions USING (version)"),
				"search must hear of every post that the thread is solved")

			f.community.Reply(f.community.Owner, "pumps", "A live reply")
			assert.Equal(t, 7, f.Count("SELECT count(DISTINCT position) FROM community.posts"))
		})
	}
}

func TestImportingAgainKeepsWhatModeratorsDid(t *testing.T) {
	t.Parallel()
	f := start(t)
	records := append(solvedThread(), topic("gone", "Valves"), answerRecord("with-it", "gone", 2))
	f.send(records...)
	late := f.community.Thread("pumps").GetPosts()[5].GetId()
	f.community.Solve(late)
	f.Exec("UPDATE community.posts SET content = 'edited' WHERE content = 'post early'")
	f.Exec("UPDATE community.posts SET content = '', deleted_at = now(), listed = false WHERE content = 'post deep'")
	f.Exec("UPDATE community.topics SET title = '', deleted_at = now() WHERE slug = 'valves'")
	before, writes := f.community.Thread("pumps"), f.writes()

	assert.Equal(t, []string{
		"unchanged", "unchanged", editKept, "unchanged", "unchanged", "unchanged", editKept, "unchanged", "unchanged",
	}, f.send(records...))
	assert.Equal(t, []string{
		editKept,
		"was deleted in Hamlet, and stays deleted",
		"the post that it answers has been deleted",
		"the post that it answers has been deleted",
	}, f.send(
		revised(answerRecord("early", "q", 3), "new", 7), revised(topic("gone", "Valves"), "new", 7),
		comment("new", "deep", 6), answerRecord("newer", "gone", 6)))

	assert.True(t, proto.Equal(before, f.community.Thread("pumps")))
	assert.Equal(t, writes, f.writes())
}

func TestSourcesStayApart(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.send(topic("123", "Pumps"), topic("124", "Valves"))

	assert.Equal(t, []string{"created", "created", "the post that it answers is missing or was skipped"},
		f.sendFrom("wiki", author("asker"), topic("123", "Pumps"), answerRecord("125", "124", 2)))
	assert.NotEqual(t, f.community.Thread("pumps").GetTopic().GetAuthorId(), f.community.Thread("pumps-2").GetTopic().GetAuthorId())
}

func TestABadRecordDoesNotFailItsBatch(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.send(topic("shut", "Shut"), topic("solved", "Solved"))
	f.Exec("UPDATE community.topics SET locked = true WHERE slug = 'shut'")
	f.community.Solve(f.community.Reply(f.community.Owner, "solved", "A live answer"))
	long, unsigned, misplaced, ancient := answerRecord("long", "q",
		2), answerRecord("unsigned", "q", 2), topic("misplaced", "Misplaced"), answerRecord("ancient", "q", 2)
	long.GetReply().GetPost().Content = strings.Repeat("x", 65536)
	unsigned.GetReply().GetPost().AuthorId = "nobody"
	misplaced.GetTopic().Category = "nowhere"
	ancient.GetReply().GetPost().CreatedAt.Seconds = -1 << 60

	cases := []struct {
		record *communityv1.Record
		want   string
	}{
		{topic("q", " Pumps\n"), "created"},
		{topic("q", "Pumps"), "unchanged"},
		{topic("q", "Valves"), "has the id of an earlier record"},
		{topic("short", "Hi"), "topic.title: "},
		{topic("nul\x00", "Pumps"), "must not contain a NUL"},
		{topic("blank", "\u200b \u200b"), "topic.title: must have a visible character"},
		{answerRecord("orphan", "short", 2), "the post that it answers is missing"},
		{comment("loop", "loop", 2), "the post that it answers is missing"},
		{long, "65535"},
		{unsigned, "its author is missing"},
		{misplaced, `no category "nowhere"`},
		{ancient, "reply.post.created_at: "},
		{&communityv1.Record{Id: "empty"}, "kind: "},
		{answerRecord("adrift", "", 2), "topic_id, parent_id"},
		{answerRecord("a", "q", 2), "created"},
		{answerRecord("b", "a", 2), "as its topic is a reply"},
		{answerRecord("c", "shut", 2), "locked"},
		{solution("q", "q"), "not a reply in its topic"},
		{solution("shut", "a"), "not a reply in its topic"},
		{answerRecord("d", "solved", 2), "created"},
		{solution("solved", "d"), editKept},
	}
	var records []*communityv1.Record
	for _, c := range cases {
		records = append(records, c.record)
	}
	for i, outcome := range f.send(records...) {
		assert.Contains(t, outcome, cases[i].want, "record %d", i)
	}
	topic := f.community.Thread("pumps").GetTopic()
	assert.EqualValues(t, 1, topic.GetReplyCount())
	assert.Equal(t, "Pumps", topic.GetTitle())
	assert.False(t, topic.GetIsSolved())
}

func TestLoadAChainStopsAtTheLimitOfReplies(t *testing.T) {
	t.Parallel()
	f := start(t)
	records := []*communityv1.Record{topic("0", "Chain")}
	for n := 1; n <= db.MaxReplies+1; n++ {
		records = append(records, comment(strconv.Itoa(n), strconv.Itoa(n-1), 2))
	}
	var outcomes []string
	for batch := range slices.Chunk(records, 1000) {
		outcomes = f.send(batch...)
	}
	assert.Equal(t, []string{"created", "its topic has reached the limit of 10000 replies"}, outcomes)
	assert.Equal(t, db.MaxReplies, f.Count("SELECT max(depth) FROM community.posts"))
	assert.Equal(t, db.MaxReplies, f.Count("SELECT reply_count FROM community.topics"))
}

func TestOneBatchSentAtOnceIsImportedAndAnnouncedOnce(t *testing.T) {
	t.Parallel()
	f := start(t)
	stacktest.RecordEvents(t, f.DB)
	var senders sync.WaitGroup
	for range 4 {
		senders.Go(func() {
			_, err := f.transfer.Import(f.community.Owner.Ctx, &communityv1.ImportRequest{
				Community: "acme", Source: "forum", Records: solvedThread(),
			})
			assert.NoError(t, err)
		})
	}
	senders.Wait()

	assert.Equal(t, 6, f.Count("SELECT count(*) FROM community.posts"))
	assert.Equal(t, 1, f.Count(`SELECT count(*) FROM community.audit_entries WHERE action = 'content.imported'
		AND details = '{"source": "forum", "topic.created": "1", "reply.created": "5", "solution.created": "1"}'`))
	assert.Equal(t, 1, f.Count("SELECT count(*) FROM recorded_events WHERE type = 'content.imported'"))
	assert.Zero(t, f.Count("SELECT count(*) FROM recorded_events WHERE type ~ '^(topic|reply|solution)'"))
}

func TestOnlyAdminsImport(t *testing.T) {
	t.Parallel()
	f := start(t)
	req := &communityv1.ImportRequest{Community: "acme", Source: "forum", Records: solvedThread()}
	for _, actor := range []stacktest.Actor{f.community.Member("moderator"), f.community.TrustedAgent()} {
		_, err := f.transfer.Import(actor.Ctx, req)
		stacktest.RequireCode(t, apierr.Forbidden, err)
	}
	_, err := f.transfer.Import(f.community.Member("admin").Ctx, req)
	require.NoError(t, err)
}
