package search_test

import (
	"context"
	"log/slog"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/settings"
	"github.com/hamlet/hamlet/internal/stack"
	"github.com/hamlet/hamlet/internal/stack/stacktest"
)

// requireExactStatistics compares the running sums with a count of the documents.
func (f forum) requireExactStatistics() {
	f.t.Helper()
	const rows = `(SELECT index_id, title_length, body_length, lexemes FROM search.documents
		UNION ALL SELECT -1, title_length, body_length, lexemes FROM search.copies) AS indexed`
	require.Zero(f.t, f.h.Count(`
		SELECT count(*) FROM search.indexes i
		WHERE (documents, title_length, body_length) <> (
			SELECT count(*), coalesce(sum(title_length), 0), coalesce(sum(body_length), 0) FROM `+rows+` WHERE index_id = i.id)`))
	require.Zero(f.t, f.h.Count(`
		SELECT count(*) FROM search.terms t FULL JOIN (
			SELECT index_id, split_part(lexeme, '@', 1) AS term, count(*) AS documents
			FROM `+rows+`, unnest(lexemes) WHERE lexeme NOT LIKE '^%' GROUP BY 1, 2
		) counted USING (index_id, term)
		WHERE t.documents IS DISTINCT FROM counted.documents`))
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
	f.requireExactStatistics()
}

func TestARestartGoesOnFromTheCheckpoint(t *testing.T) {
	f := newForum(t)
	before := f.Article("Before", "An outage.")
	f.AwaitIndex()
	const writer = "SELECT xmin::text::bigint FROM search.documents WHERE id = $1"
	written := f.h.Count(writer, before)

	f.h.Stop(settings.Search)
	during := f.Article("During", "An outage.")
	require.NoError(t, f.h.Resume(t.Context(), settings.Search))
	f.AwaitIndex()
	assert.ElementsMatch(t, []string{before, during}, f.find("outage"))
	assert.Equal(t, written, f.h.Count(writer, before), "what was indexed is left alone")
}

func TestReplicasIndexEachChangeOnce(t *testing.T) {
	f := newForum(t)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	log, stopped := &stacktest.Log{}, make(chan error, 1)
	go func() {
		stopped <- stack.RunPart(ctx, settings.Search, f.h.Settings, slog.New(slog.NewJSONHandler(log, nil)), listener)
	}()
	replica := f
	replica.h = &stacktest.Hamlet{Clients: stacktest.Dial(t, map[settings.Part]string{settings.Search: listener.Addr().String()})}
	require.Empty(t, replica.find("shared"))

	f.fill(2500, "Shared", "work")
	topic := f.Topic(f.Owner, "Shared", "A thread.")
	for _, content := range []string{"One.", "Two.", "Three.", "Four."} {
		f.Solve(f.Reply(f.Owner, topic, content))
	}
	f.AwaitIndex()
	assert.EqualValues(t, 2505, replica.search("shared", nil).GetTotal())
	f.requireExactStatistics()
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

	f.h.Exec("DELETE FROM community.communities WHERE id = $1", f.ID)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 1, f.h.Count("SELECT count(*) FROM search.indexes WHERE state <> 'network'"))
	})
	assert.Equal(t, 1, f.h.Count("SELECT count(*) FROM search.documents"))
	assert.Equal(t, []string{kept}, neighbour.find("words"))
	f.requireExactStatistics()
}

func TestAnIndexAheadOfRestoredContentStartsAfresh(t *testing.T) {
	f := newForum(t)
	kept, lost := f.Article("Kept", "Words."), f.Article("Lost", "Words.")
	f.AwaitIndex()

	f.h.Exec(`WITH lost AS (DELETE FROM community.articles WHERE id = $2)
		UPDATE community.content_versions SET version = version - 1 WHERE community_id = $1`, f.ID, lost)
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, []string{kept}, f.find("words")) })
}
