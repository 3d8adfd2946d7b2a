package search_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

// thesaurus is an embedding server that has a dimension for each of a few meanings.
type thesaurus struct{ down atomic.Bool }

func (s *thesaurus) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct{ Input []string }
	if s.down.Load() || json.NewDecoder(r.Body).Decode(&request) != nil {
		http.Error(w, "out of order", http.StatusServiceUnavailable)
		return
	}
	type datum struct {
		Index     int       `json:"index"`
		Embedding []float32 `json:"embedding"`
	}
	var data []datum
	for i, text := range request.Input {
		vector := []float32{0.1, 0, 0}
		for word, dimension := range map[string]int{"salary": 1, "wage": 1, "bicycle": 2, "bike": 2} {
			vector[dimension] += float32(strings.Count(strings.ToLower(text), word))
		}
		data = append(data, datum{i, vector})
	}
	if err := json.NewEncoder(w).Encode(map[string][]datum{"data": data}); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func newForumWith(t *testing.T, model, url string) forum {
	t.Helper()
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_EMBEDDING_MODEL": model, "HAMLET_EMBEDDING_URL": url})
	return forum{Community: h.Community("forum"), h: h, t: t}
}

func newHybridForum(t *testing.T) (forum, *thesaurus) {
	t.Helper()
	model := &thesaurus{}
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	return newForumWith(t, "thesaurus", server.URL), model
}

func (f forum) status() *searchv1.IndexStatus {
	f.t.Helper()
	status, err := f.h.Search.GetIndexStatus(f.Owner.Ctx, &searchv1.GetIndexStatusRequest{Community: f.Slug})
	require.NoError(f.t, err)
	return status
}

func (f forum) awaitEmbeddings() {
	f.t.Helper()
	f.AwaitIndex()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		status := f.status()
		if status.GetEmbeddingModel() != "none" && status.GetEmbeddingsPending() == 0 {
			return
		}
		require.True(f.t, time.Now().Before(deadline), "the status is still %v", status)
	}
}

func TestEmbeddingsObeyVisibilityAndAreDeletedWithTheirText(t *testing.T) {
	f, _ := newHybridForum(t)
	insider, member, neighbour := f.Member("member"), f.Member("member"), f.neighbour()
	f.RestrictedCategory("staff", insider)
	secret, open := f.TopicIn("staff", f.Owner, "Salary bands", "In the sheet."), f.Topic(f.Owner, "Bicycle parking", "In the yard.")
	neighbour.Article("Salary review", "In March.")
	f.awaitEmbeddings()
	neighbour.awaitEmbeddings()

	found := f.suggestAs(insider, "wage")
	assert.Equal(t, "hybrid", found.GetMode())
	assert.Equal(t, []string{secret}, sourceIDs(found.GetAnswers()))
	assert.Empty(t, f.suggestAs(member, "wage").GetAnswers())
	assert.Equal(t, []string{open}, sourceIDs(f.suggestAs(member, "bike").GetAnswers()))

	f.changePost(open, "content = 'Gone.', deleted_at = now()")
	_, err := f.h.Threads.DeleteTopic(f.Owner.Ctx, &communityv1.DeleteTopicRequest{Community: f.Slug, TopicId: secret})
	require.NoError(t, err)
	assert.Empty(t, f.suggestAs(insider, "wage").GetAnswers())
	f.AwaitIndex()
	assert.Empty(t, f.suggestAs(member, "bike").GetAnswers())
	assert.Equal(t, 1, f.h.Count("SELECT count(*) FROM search.embeddings"), "only the neighbour's is left")
}

func TestAFailingModelFallsBackToLexicalSearch(t *testing.T) {
	f, model := newHybridForum(t)
	parking := f.Topic(f.Owner, "Bicycle parking", "In the yard.")
	f.awaitEmbeddings()
	require.Equal(t, "thesaurus", f.status().GetEmbeddingModel())

	model.down.Store(true)
	found := f.suggest("bicycle")
	assert.Equal(t, "lexical", found.GetMode())
	assert.Equal(t, []string{parking}, sourceIDs(found.GetAnswers()))
	bands := f.Topic(f.Owner, "Salary bands", "In the sheet.")
	f.AwaitIndex()
	assert.Equal(t, []string{bands}, sourceIDs(f.suggest("salary").GetAnswers()))
	assert.Equal(t, "none", f.status().GetEmbeddingModel())
	assert.EqualValues(t, 1, f.status().GetEmbeddingsPending())

	model.down.Store(false)
	f.h.Exec("UPDATE search.embeddings SET claimed_until = '-infinity'")
	f.awaitEmbeddings()
	assert.Equal(t, []string{bands}, sourceIDs(f.suggest("wage").GetAnswers()))
}

func TestChangingTheModelRecomputesVectors(t *testing.T) {
	f, _ := newHybridForum(t)
	parking := f.Topic(f.Owner, "Bicycle parking", "In the yard.")
	f.awaitEmbeddings()
	f.h.Exec("UPDATE search.embeddings SET model = '999', vectors = 'of another length'")
	assert.Equal(t, []string{parking}, sourceIDs(f.suggest("bicycle").GetAnswers()))
	f.awaitEmbeddings()
	assert.Equal(t, []string{parking}, sourceIDs(f.suggest("bike").GetAnswers()))
}

func TestModelFindsAQuestionInOtherWords(t *testing.T) {
	f := newForumWith(t, "", "")
	want := f.solved("Laptop will not power on", "It is dead, with no lights.",
		"Hold the button for a minute, and then plug the charger in.")
	f.solved("Printer jams", "Paper sticks in tray two.", "Clean the rollers.")
	f.awaitEmbeddings()
	found := f.suggest("My notebook computer doesn't boot")
	assert.Equal(t, "hybrid", found.GetMode())
	assert.Equal(t, []string{want}, sourceIDs(found.GetAnswers()))
}
