package search_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

// forum is a community on a stack of its own.
type forum struct {
	stacktest.Community
	h *stacktest.Hamlet
	t *testing.T
}

func newForum(t *testing.T) forum {
	t.Helper()
	t.Parallel()
	h := stacktest.Start(t)
	return forum{Community: h.Community("forum"), h: h, t: t}
}

func (f forum) neighbour() forum {
	f.Community = f.h.Community("neighbour")
	return f
}

func (f forum) searchAs(caller stacktest.Actor, query string, filters *searchv1.SearchFilters) *searchv1.SearchResponse {
	f.t.Helper()
	response, err := f.h.Search.Search(caller.Ctx, &searchv1.SearchRequest{Community: f.Slug, Query: query, Filters: filters})
	require.NoError(f.t, err, query)
	return response
}

func (f forum) search(query string, filters *searchv1.SearchFilters) *searchv1.SearchResponse {
	f.t.Helper()
	return f.searchAs(f.Owner, query, filters)
}

// find returns the ids that a query finds, best first.
func (f forum) find(query string) []string {
	f.t.Helper()
	return sourceIDs(f.search(query, nil).GetResults())
}

func (f forum) suggestAs(caller stacktest.Actor, question string) *searchv1.SuggestAnswerResponse {
	f.t.Helper()
	response, err := f.h.Search.SuggestAnswer(caller.Ctx, &searchv1.SuggestAnswerRequest{Community: f.Slug, Question: question})
	require.NoError(f.t, err)
	return response
}

func (f forum) suggest(question string) *searchv1.SuggestAnswerResponse {
	f.t.Helper()
	return f.suggestAs(f.Owner, question)
}

func sourceIDs(results []*searchv1.Result) []string {
	var ids []string
	for _, result := range results {
		ids = append(ids, result.GetSourceId())
	}
	return ids
}

// raiseVersion starts a statement that changes content behind the API's back, and so with no event.
const raiseVersion = `WITH raised AS (
	UPDATE community.content_versions SET version = version + 1 WHERE community_id = $1 RETURNING version
) `

// fill adds many articles under one version, as an import would. Each one's content ends with its number.
func (f forum) fill(count int, title, content string) {
	f.t.Helper()
	f.h.Exec(raiseVersion+`
		INSERT INTO community.articles (id, community_id, author_id, slug, title, content, version)
		SELECT gen_random_uuid(), $1, $2, version || '-' || n, $3, $4 || ' n' || n, version
		FROM raised, generate_series(1, $5::integer) AS n`, f.ID, f.Owner.ID, title, content, count)
}

// changePost sets columns of a post. It sends no event, so only a later write or the sweep gets it indexed.
func (f forum) changePost(id, assignments string) {
	f.t.Helper()
	f.h.Exec(raiseVersion+"UPDATE community.posts SET "+assignments+", version = raised.version FROM raised WHERE id = $2", f.ID, id)
}
