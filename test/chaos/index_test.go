//go:build chaos

package chaos_test

import (
	"fmt"
	"net/url"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/test/harness"
)

// checkIndex compares the index that lived through the faults with a rebuilt one.
func (s site) checkIndex(posts int) {
	conn, err := pgx.Connect(s.t.Context(), s.DatabaseURL)
	require.NoError(s.t, err)
	defer conn.Close(s.t.Context())
	column := func(query string) []string {
		rows, _ := conn.Query(s.t.Context(), query)
		values, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(s.t, err)
		return values
	}
	// state returns every indexed document, and the results of some searches, scores included.
	state := func() (index string, all map[string]string) {
		s.awaitNoProblems(func() []string {
			return column(`SELECT community_slug || ' is behind'
				FROM search.indexes i JOIN community.content_versions v USING (community_id)
				WHERE i.version <> v.version OR i.document_id <> '' OR i.state <> 'live' OR i.recopy_after IS NOT NULL`)
		})
		index = column("SELECT id::text FROM search.indexes WHERE community_slug = '" + slug + "'")[0]
		all = map[string]string{}
		documents := column(`SELECT (to_jsonb(d) - 'index_id' - 'number' - 'copy_number')::text
			FROM search.documents d WHERE index_id = ` + index)
		require.Len(s.t, documents, posts)
		for _, document := range documents {
			all[document] = "indexed"
		}
		for i, word := range vocabulary {
			two := word + " " + vocabulary[(i+1)%len(vocabulary)]
			for _, query := range []string{word, `"` + two + `"`, word + " -" + vocabulary[0] + " edited"} {
				all[query] = s.Operator.OK("GET "+community+"/search?filters.limit=50&query="+url.QueryEscape(query), nil).Body
			}
			all["suggest "+two] = s.Operator.OK("POST "+community+"/suggest", object{"question": two}).Body
			found, err := s.Operator.CallTool("/mcp", "find_answer", object{"question": two})
			require.NoError(s.t, err)
			require.NotEmpty(s.t, found.Get("answers").Array())
			all["find "+two] = found.Raw
		}
		return index, all
	}

	survivor, incremental := state()
	assert.Equal(s.t, fmt.Sprint(min(posts, 10_000)), s.Operator.OK("GET "+community+"/search?query=every", nil).Get("total").Raw)
	output, err := harness.Run(s.t, []string{"HAMLET_DATABASE_URL=" + s.DatabaseURL}, "reindex", "--community", slug)
	require.NoError(s.t, err, output)
	fresh, rebuilt := state()
	require.NotEqual(s.t, survivor, fresh)
	problems := differences(rebuilt, incremental)
	require.Empty(s.t, problems[:min(len(problems), 2)], "%d differences in all", len(problems))
}
