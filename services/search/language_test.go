package search_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
)

func TestAnOutdatedIndexAnswersUntilItHasBeenRebuilt(t *testing.T) {
	f := newForum(t).setNetwork("read")
	topic := f.Topic(f.Owner, "Драйвер принтера", "Не ставится.")
	f.AwaitIndex()
	require.Empty(t, f.find("принтер"))

	// A rebuild that is first in line, and whose community is locked, holds up the others.
	neighbour := f.neighbour()
	lock, err := pgx.Connect(t.Context(), f.h.DatabaseURL)
	require.NoError(t, err)
	defer lock.Close(t.Context())
	_, err = lock.Exec(t.Context(), "SELECT pg_advisory_lock(hashtextextended('hamlet index ' || $1::text, 0))", neighbour.ID)
	require.NoError(t, err)
	f.h.Exec("INSERT INTO search.indexes (community_id, state) VALUES ($1, 'building')", neighbour.ID)

	_, err = f.h.Communities.UpdateCommunity(f.Owner.Ctx, &communityv1.UpdateCommunityRequest{Community: f.Slug, Language: new("klingon")})
	assert.Contains(t, stacktest.RequireCode(t, apierr.InvalidRequest, err).Message, "russian")
	f.Update(&communityv1.UpdateCommunityRequest{Language: new(" Russian")})
	assert.Equal(t, 1, f.h.Count("SELECT count(*) FROM community.audit_entries WHERE details ? 'language'"))
	later := f.Topic(f.Owner, "Замена принтера", "Когда?")
	f.AwaitIndex()
	both := []string{topic, later}
	assert.ElementsMatch(t, both, f.find("принтера"), "the old index is written and read in English")
	assert.Empty(t, f.find("принтер"))

	require.NoError(t, lock.Close(t.Context()))
	neighbour.Article("Printers", "Its event brings the turn forward.")
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.ElementsMatch(c, both, f.find("принтер")) })
	assert.Contains(t, f.search("ставиться", nil).GetResults()[0].GetSnippet(), "<mark>ставится</mark>")
	assert.Len(t, f.onNetwork("принтер"), 2, "the copies have Russian stems")
	assert.Equal(t, topic, f.suggest("Где драйверы принтеров?").GetAnswers()[0].GetSourceId())
	assert.Len(t, f.onNetwork("принтеров"), 2, "a question is stemmed in each language of the network")

	// The test's connection names no format, and so writes as a release from before formats does.
	russian := f.liveIndex()
	f.h.Exec("UPDATE search.indexes SET version = version WHERE id = $1", russian)
	f.Article("Тонер", "Its event brings the turn forward.")
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.ElementsMatch(t, both, f.find("принтер"))
		assert.NotEqual(c, russian, f.liveIndex())
	})
	assert.Equal(t, db.Format, f.h.Count("SELECT format FROM search.indexes WHERE id = $1", f.liveIndex()))
	assert.Len(t, f.onNetwork("принтер"), 2)
}
