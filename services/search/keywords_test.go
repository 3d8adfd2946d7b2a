package search_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func TestWhatAQueryFinds(t *testing.T) {
	f := newForum(t)
	names := map[string]string{}
	for name, content := range map[string]string{
		"c++":        "Templates in C++.",
		"c#":         "Delegates in C#.",
		"c":          "Pointers in C.",
		"json":       "Call json.Unmarshal(data) on a List<String>.",
		"nginx":      "Edit /etc/nginx/nginx.conf after v1.2.3.",
		"numbers":    "Count 1, 2, 3.",
		"identifier": "Raise max_connections.",
		"apart":      "Max load comes from idle connections.",
		"shanghai":   "我家在上海东边",
		"sea":        "海上，上，海",
		"korean":     "한글 테스트를 합니다",
		"plain":      "A cafe.",
		"composed":   "Un caf\u00e9.",
		"decomposed": "Un cafe\u0301.",
		"refused":    "Docker says: connection refused.",
		"reversed":   "Podman refused my connection.",
		"not null":   "Declare NOT NULL.",
		"null":       "Null, or not.",
		"it":         "Ask IT.",
		"who":        "Tickets for The Who.",
		"hyphen":     "A real-time clock.",
		"spaced":     "Streams in real time.",
	} {
		names[f.Topic(f.Owner, "Untitled", content)] = name
	}
	f.AwaitIndex()

	cafes := []string{"plain", "composed", "decomposed"}
	for query, want := range map[string][]string{
		"c++":                                  {"c++"},
		"c#":                                   {"c#"},
		"c":                                    {"c"},
		"Unmarshal":                            {"json"},
		"json.Unmarshal":                       {"json"},
		"string":                               {"json"},
		"nginx.conf":                           {"nginx"},
		"1.2.3":                                {"nginx"},
		"v1.2.3":                               {"nginx"},
		"max_connections":                      {"identifier"},
		"max connections":                      {"identifier", "apart"},
		"max -max_connections":                 {"apart"},
		"上海":                                   {"shanghai"},
		"上海东边":                                 {"shanghai"},
		"海":                                    {"shanghai", "sea"},
		"테스트":                                  {"korean"},
		"cafe":                                 cafes,
		"CAF\u00c9":                            cafes,
		"cafe\u0301":                           cafes,
		"connection refused":                   {"refused", "reversed"},
		`"connection refused"`:                 {"refused"},
		"“connection refused”":                 {"refused"},
		`"connection refused`:                  {"refused"},
		"refused -docker":                      {"reversed"},
		`refused -"connection refused"`:        {"reversed"},
		"docker podman":                        nil,
		"docker or podman or neverseen":        {"refused", "reversed"},
		`"not null" or refused -podman`:        {"not null", "refused"},
		`"untitled templates"`:                 nil,
		`"not null"`:                           {"not null"},
		"IT":                                   {"it"},
		"the who":                              {"who"},
		"where are the pointers":               {"c"},
		"real-time":                            {"hyphen", "spaced"},
		"-docker":                              nil,
		"!!!":                                  nil,
		`'docker':* & !(\ | %s); --`:           nil,
		strings.Repeat(`"x y" -"y z" or `, 62): nil,
	} {
		response := f.search(query, nil)
		var got []string
		for _, id := range sourceIDs(response.GetResults()) {
			got = append(got, names[id])
		}
		assert.ElementsMatch(t, want, got, query)
		assert.Len(t, want, int(response.GetTotal()), query)
	}
}

func TestResultShape(t *testing.T) {
	f := newForum(t)
	agent := f.TrustedAgent()
	topic := f.TopicIn("support", f.Owner, "Sorting a Vec<int>", "Is a < b && c safe? <script>alert(1)</script>")
	reply := f.Reply(agent, topic, "Sort it in place.")
	f.Solve(reply)
	article := f.Article("House style", "Sort imports.")
	f.AwaitIndex()

	response := f.search("SORT ", nil)
	assert.Equal(t, "SORT ", response.GetQuery())
	assert.Equal(t, "lexical", response.GetMode())
	assert.False(t, response.GetTotalCapped())
	require.Equal(t, []string{reply, topic, article}, sourceIDs(response.GetResults()))
	solution, opening, kb := response.GetResults()[0], response.GetResults()[1], response.GetResults()[2]
	page := f.Thread(topic).GetTopic().GetUrl()

	assert.Equal(t, "post", solution.GetSourceType())
	assert.Equal(t, topic, solution.GetTopicId().GetValue())
	assert.Equal(t, "Sorting a Vec<int>", solution.GetTitle())
	assert.Equal(t, "<mark>Sort</mark> it in place.", solution.GetSnippet())
	assert.Equal(t, page+"#post-"+reply, solution.GetUrl())
	assert.Equal(t, "support", solution.GetCategory().GetValue())
	assert.Equal(t, "helper (agent)", solution.GetAuthor())
	assert.Equal(t, agent.ID, solution.GetAuthorId())
	assert.True(t, solution.GetIsSolution())
	assert.Greater(t, solution.GetScore(), opening.GetScore())
	assert.Equal(t, f.Thread(topic).GetPosts()[1].GetCreatedAt().AsTime(), solution.GetCreatedAt().AsTime())

	assert.Equal(t, "topic", opening.GetSourceType())
	assert.Equal(t, page, opening.GetUrl())
	assert.Equal(t, "Is a &lt; b &amp;&amp; c safe? &lt;script&gt;alert(1)&lt;/script&gt;", opening.GetSnippet())
	assert.False(t, opening.GetIsSolution())

	assert.Equal(t, "kb", kb.GetSourceType())
	assert.Equal(t, f.h.URL+"/c/forum/kb/house-style", kb.GetUrl())
	assert.Nil(t, kb.GetTopicId())
	assert.Nil(t, kb.GetCategory())
}

func TestASolutionOutranksAnEqualReply(t *testing.T) {
	f := newForum(t)
	topic := f.Topic(f.Owner, "Printer jam", "Help.")
	first, second := f.Reply(f.Owner, topic, "Open tray one."), f.Reply(f.Owner, topic, "Open tray two.")
	for _, want := range [][]string{{second, first}, {first, second}} {
		f.Solve(want[0])
		f.AwaitIndex()
		assert.Equal(t, want, f.find("tray"))
	}
}

func TestFilters(t *testing.T) {
	f := newForum(t)
	old := f.Topic(f.Owner, "Backup to tape", "Unanswered.")
	f.changePost(old, "created_at = '2026-01-31T00:00:00Z'")
	solved := f.TopicIn("support", f.Owner, "Backup to disk", "How?")
	solution := f.Reply(f.Owner, solved, "Like this.")
	f.Solve(solution)
	article := f.Article("Backup policy", "Nightly.")
	f.AwaitIndex()

	for _, c := range []struct {
		filters *searchv1.SearchFilters
		want    []string
	}{
		{&searchv1.SearchFilters{SourceTypes: []string{"topic"}}, []string{old, solved}},
		{&searchv1.SearchFilters{SourceTypes: []string{"post", "KB"}}, []string{solution, article}},
		{&searchv1.SearchFilters{Category: "Support "}, []string{solved, solution}},
		{&searchv1.SearchFilters{SolvedOnly: true}, []string{solved, solution}},
		{&searchv1.SearchFilters{SolvedOnly: true, SourceTypes: []string{"kb"}}, nil},
		{&searchv1.SearchFilters{Category: "general", Since: "2026-01-31"}, []string{old}},
		{&searchv1.SearchFilters{Category: "general", Since: "2026-01-31T01:00:00+01:00"}, []string{old}},
		{&searchv1.SearchFilters{Category: "general", Since: "2026-01-31T01:00:01+01:00"}, nil},
		{&searchv1.SearchFilters{Since: time.Now().Add(time.Hour).Format(time.RFC3339)}, nil},
	} {
		response := f.search("backup", c.filters)
		assert.ElementsMatch(t, c.want, sourceIDs(response.GetResults()), "%v", c.filters)
		assert.Len(t, c.want, int(response.GetTotal()), "%v", c.filters)
	}
}

func TestLoadTotalsAndPaging(t *testing.T) {
	f := newForum(t)
	f.fill(10_000, "Note", "widget")
	titled := f.Article("Widget", "The last to be indexed.")
	f.AwaitIndex()

	exact := f.search("note", nil)
	assert.EqualValues(t, 10_000, exact.GetTotal())
	assert.False(t, exact.GetTotalCapped())
	assert.Len(t, exact.GetResults(), 10)

	f.fill(10, "Note", "widget")
	latest := f.Article("Widget widget", "Later still.")
	f.AwaitIndex()
	capped := f.search("widget", &searchv1.SearchFilters{Limit: new(int32(50))})
	assert.EqualValues(t, 10_000, capped.GetTotal())
	assert.True(t, capped.GetTotalCapped())
	require.Len(t, capped.GetResults(), 50)
	assert.ElementsMatch(t, []string{titled, latest}, sourceIDs(capped.GetResults()[:2]), "matches are ranked beyond the cap")

	second := f.search("widget", &searchv1.SearchFilters{Offset: 10})
	assert.Equal(t, sourceIDs(capped.GetResults()[10:20]), sourceIDs(second.GetResults()))
	assert.Len(t, f.search("widget", &searchv1.SearchFilters{Offset: 997}).GetResults(), 3)
	assert.Empty(t, f.search("n77", &searchv1.SearchFilters{Offset: 5000}).GetResults())

	_, err := f.h.Search.Search(f.Owner.Ctx, &searchv1.SearchRequest{
		Community: f.Slug,
		Query:     "widget",
		Filters:   &searchv1.SearchFilters{Offset: 1000},
	})
	assert.Contains(t, stacktest.RequireCode(t, apierr.InvalidRequest, err).Message, "1,000")
}

func TestTheLongestPostIsFoundByItsLastWords(t *testing.T) {
	f := newForum(t)
	const longest, ending = 65_535, " the very end"
	for name, character := range map[string]func(i int) rune{
		"one common word":      func(i int) rune { return rune("the "[i%4]) },
		"short words":          func(i int) rune { return rune(fmt.Sprintf("%02x ", i/3%256)[i%3]) },
		"all different pairs":  func(i int) rune { return rune(0x4e00 + i*(1+i/20_011)%20_011) },
		"four-byte characters": func(i int) rune { return rune(0x20000 + i*(1+i/42_013)%42_013) },
		"one long word":        func(int) rune { return 'é' },
	} {
		var content strings.Builder
		for i := range longest - len(ending) {
			content.WriteRune(character(i))
		}
		id := f.Topic(f.Owner, name, content.String()+ending)
		f.AwaitIndex()
		best := f.search(`"the very end" `+name, nil).GetResults()
		require.Equal(t, []string{id}, sourceIDs(best), name)
		assert.Contains(t, best[0].GetSnippet(), "<mark>very</mark> <mark>end</mark>", name)
	}
}

func TestLoadAQueryOfVeryManyCommonPhrasesIsRefused(t *testing.T) {
	f := newForum(t)
	f.fill(2000, "Note", "a note")
	f.Article("Note", "Its event starts the pull.")
	f.AwaitIndex()
	assert.EqualValues(t, 2001, f.search("note"+strings.Repeat(" -a-a", 8), nil).GetTotal())
	_, err := f.h.Search.Search(f.Owner.Ctx, &searchv1.SearchRequest{Community: f.Slug, Query: "note" + strings.Repeat(" -a-a", 199)})
	assert.Contains(t, stacktest.RequireCode(t, apierr.InvalidRequest, err).Message, "too many phrases")
}
