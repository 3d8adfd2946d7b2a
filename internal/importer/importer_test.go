package importer_test

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

// notes is a source with a topic for each text.
type notes []string

func (notes) Describe() importer.Description {
	return importer.Description{Name: "notes", Nouns: []string{"notes"}, Size: 1}
}

func (n notes) Read(_ io.Writer, emit func(importer.Item) error) error {
	author := &communityv1.Record_Author{Author: &communityv1.AuthorRecord{Name: "Writer"}}
	err := emit(importer.Item{Noun: "authors", Record: &communityv1.Record{Id: "writer", Kind: author}})
	for i := 0; i < len(n) && err == nil; i++ {
		id := strconv.Itoa(i)
		topic := &communityv1.TopicRecord{Title: "Note " + id, Post: &communityv1.PostRecord{AuthorId: "writer", Content: n[i]}}
		record := &communityv1.Record{Id: id, Kind: &communityv1.Record_Topic{Topic: topic}}
		err = emit(importer.Item{Noun: "notes", Label: id, Record: record})
	}
	return err
}

func destination(h *stacktest.Hamlet, as stacktest.Actor, slug string) importer.Destination {
	return importer.Destination{Server: importer.Server{URL: h.URL + "/", Key: as.Key}, Community: slug}
}

func TestBatchesKeepWithinTheServersLimits(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	largestInJSON := "x" + strings.Repeat("\x01", 65534)
	source := slices.Concat(slices.Repeat(notes{"short"}, 1100), slices.Repeat(notes{largestInJSON}, 25), slices.Repeat(notes{"a\x00"}, 22))

	report, err := importer.Run(t.Context(), source, destination(h, h.Person("Owner"), "notes"), io.Discard)
	require.ErrorContains(t, err, "22 of its items missing. The first is among the notes, 1125: topic.post.content: must not")
	assert.Equal(t, 1125, h.Count("SELECT count(*) FROM community.topics"))
	assert.Equal(t, `                 imported    updated    removed  unchanged    skipped
notes                1125          0          0          0         22

Missing 22 of the notes: topic.post.content: must not contain a NUL character
  1125, 1126, 1127, 1128, 1129, 1130, 1131, 1132, 1133, 1134, 1135, 1136, 1137, 1138, 1139, 1140, 1141, 1142, 1143, 1144 and 2 more
`, report.String())
}

func TestTheDestination(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	owner := h.Person("Owner")
	run := func(to importer.Destination) error {
		_, err := importer.Run(t.Context(), notes{"text"}, to, io.Discard)
		return err
	}
	require.NoError(t, run(destination(h, owner, "shut")))
	assert.Equal(t, 1, h.Count("SELECT count(*) FROM community.communities WHERE slug = 'shut' AND visibility = 'private'"))

	open := destination(h, owner, "open")
	open.Public, open.Category = true, "nowhere"
	require.ErrorContains(t, run(open), `no category "nowhere", only general, support`)
	open.Category = "Support"
	require.NoError(t, run(open))
	thread, err := h.Threads.GetTopic(t.Context(), &communityv1.GetTopicRequest{Community: "open", TopicId: "note-0"})
	require.NoError(t, err)
	assert.Equal(t, "support", thread.GetTopic().GetCategory())

	outsider := h.Person("Stranger")
	stacktest.RequireCode(t, apierr.Forbidden, run(destination(h, outsider, "open")))
	stacktest.RequireCode(t, apierr.Conflict, run(destination(h, outsider, "shut")))
	stacktest.RequireCode(t, apierr.Unauthenticated, run(destination(h, stacktest.Actor{Key: "hmlt_u_wrong"}, "open")))
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_READS_PER_MINUTE": "60"})
	owner := h.Person("Owner")
	for err := error(nil); err == nil; {
		_, err = h.Accounts.GetMe(owner.Ctx, &communityv1.GetMeRequest{})
	}
	_, err := importer.Run(t.Context(), notes{"text"}, destination(h, owner, "notes"), io.Discard)
	require.NoError(t, err)
	assert.Regexp(t, `"transport":"rest","code":"rate_limited"`, h.Log.String())
}
