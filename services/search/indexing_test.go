package search_test

import (
	"context"
	"log/slog"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func (f forum) blocksWith(term string) int {
	f.t.Helper()
	return f.h.Count("SELECT count(*) FROM search.blocks WHERE position($1 IN content) > 0", []byte(term))
}

func TestTheSweepFindsChangesThatSentNoEvent(t *testing.T) {
	f := newForum(t)
	topic := f.Topic(f.Owner, "Colours", "Crimson and teal.")
	reply := f.Reply(f.Owner, topic, "Ochre and teal.")
	f.AwaitIndex()

	f.changePost(topic, "content = 'Scarlet, amber and teal.'")
	f.changePost(reply, "deleted_at = now()")
	f.AwaitIndex()
	assert.Equal(t, []string{topic}, f.find("scarlet teal"))
	assert.Empty(t, f.find("crimson or ochre"))
}

func TestARestartResumesFromTheCheckpoint(t *testing.T) {
	f := newForum(t)
	before := f.Article("Before", "An outage.")
	f.AwaitIndex()
	const writer = "SELECT xmin::text::bigint FROM search.documents WHERE id = $1"
	written := f.h.Count(writer, before)

	f.h.Stop(component.Search)
	during := f.Article("During", "An outage.")
	require.NoError(t, f.h.Resume(t.Context(), component.Search))
	f.AwaitIndex()
	assert.ElementsMatch(t, []string{before, during}, f.find("outage"))
	assert.Equal(t, written, f.h.Count(writer, before), "what was indexed is left alone")
}

func TestReplicasIndexEachChangeOnce(t *testing.T) {
	f := newForum(t)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	second, err := stack.Configure(component.Search, f.h.Env)
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	log, stopped := &stacktest.Log{}, make(chan error, 1)
	go func() {
		stopped <- second.Run(ctx, slog.New(slog.NewJSONHandler(log, nil)), listener)
	}()
	replica := f
	replica.h = &stacktest.Hamlet{Clients: stacktest.Dial(t, map[component.Name]string{component.Search: listener.Addr().String()})}
	require.Empty(t, replica.find("shared"))

	f.fill(2500, "Shared", "work")
	topic := f.Topic(f.Owner, "Shared", "A thread.")
	for _, content := range []string{"One.", "Two.", "Three.", "Four."} {
		f.Solve(f.Reply(f.Owner, topic, content))
	}
	f.AwaitIndex()
	assert.EqualValues(t, 2505, replica.search("shared", nil).GetTotal())
	assert.NotContains(t, log.String()+f.h.Log.String(), "indexing will be tried again")
	stop()
	require.NoError(t, <-stopped)
}

func TestADeletedCommunitysIndexIsDropped(t *testing.T) {
	f := newForum(t)
	neighbour := f.neighbour()
	kept := neighbour.Article("Kept", "Words.")
	f.fill(1100, "Doomed", "words")
	f.Article("Doomed", "Words.")
	f.AwaitIndex()
	neighbour.AwaitIndex()
	require.NotZero(t, f.blocksWith("doom"))

	f.h.Exec("DELETE FROM community.communities WHERE id = $1", f.ID)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 1, f.h.Count("SELECT count(*) FROM search.indexes"))
	})
	assert.Equal(t, 1, f.h.Count("SELECT count(*) FROM search.documents"))
	assert.Equal(t, []string{kept}, neighbour.find("words"))
	assert.Zero(t, f.blocksWith("doom"))
}

func TestAnIndexAheadOfRestoredContentIsRebuilt(t *testing.T) {
	f := newForum(t)
	kept, lost := f.Article("Kept", "Words."), f.Article("Lost", "Words.")
	f.AwaitIndex()

	f.h.Exec(`WITH lost AS (DELETE FROM community.articles WHERE id = $2)
		UPDATE community.content_versions SET version = version - 1 WHERE community_id = $1`, f.ID, lost)
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, []string{kept}, f.find("words")) })
}

func TestManySmallChangesEndInFewSegments(t *testing.T) {
	f := newForum(t)
	for range 40 {
		f.Article("Note", "Words.")
		f.AwaitIndex()
	}
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Zero(c, f.h.Count("SELECT count(*) FROM search.segments WHERE NOT settled"))
	})
	assert.LessOrEqual(t, f.h.Count("SELECT count(*) FROM search.segments"), 7)
	assert.Zero(t, f.h.Count("SELECT count(*) FROM search.blocks WHERE segment_id NOT IN (SELECT id FROM search.segments)"))
	assert.EqualValues(t, 40, f.search("words", nil).GetTotal())
}

func TestSearchNeedsNoCache(t *testing.T) {
	t.Parallel()
	acme := stacktest.Start(t, settings.Env{"HAMLET_SEARCH_CACHE_MB": "0"}).Community("acme")
	article := acme.Article("Backups", "Made every night.")
	assert.Equal(t, []string{article}, acme.Find(`backups "every night"`))
}
