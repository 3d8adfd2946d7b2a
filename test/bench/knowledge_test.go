package bench_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/test/harness"
)

func (r run) exec(sql string, args ...any) {
	db, err := pgx.Connect(r.tb.Context(), r.main.DatabaseURL)
	require.NoError(r.tb, err)
	defer db.Close(r.tb.Context())
	_, err = db.Exec(r.tb.Context(), sql, args...)
	require.NoError(r.tb, err)
}

// viewing is a side that opens a page as a person, and counts a text on it.
func (r run) viewing(person harness.Client, text string) side {
	browser := person.As("")
	browser.Header = http.Header{"Cookie": {"hamlet_sign_in=" + person.Key}}
	return func(path string) int {
		page, err := browser.Get(path)
		require.NoError(r.tb, err)
		return strings.Count(page.Body, text)
	}
}

// insights times the recording of questions, and the page that shows them.
func (r run) insights() {
	// The sides take turns of several seconds, so that the batches which one records are stored mostly in its own turn.
	const turns, turnLength = 4, 5 * time.Second
	questions := r.main.Questions(*seed+forRecording, 10_000, oneLine)
	asking := map[string][]time.Duration{}
	for range turns {
		for _, route := range []string{"suggest", "suggest/preview"} {
			for end := time.Now().Add(turnLength); time.Now().Before(end); {
				start := time.Now()
				r.main.agent.OK("POST /communities/main/"+route, object{"question": questions[len(asking[route])%len(questions)]})
				asking[route] = append(asking[route], time.Since(start))
			}
			time.Sleep(2 * time.Second)
		}
	}
	recorded, previewed := timings{took: asking["suggest"]}, timings{took: asking["suggest/preview"]}
	figures := []figure{
		compare("suggest_answer, against not recording", 50, recorded, previewed).within(1.05),
		compare("suggest_answer, against not recording", 95, recorded, previewed),
	}

	many, few := r.insightsPage("many", 100_000), r.insightsPage("few", 10_000)
	settle(r.tb, r.main.DatabaseURL)
	for _, days := range []int{90, 7} {
		since := time.Now().AddDate(0, 0, -days).Format(time.DateOnly)
		t := timeInterleaved(r.tb, slices.Repeat([]string{"?since=" + since}, withWarmUp(*queries/3)), many, few)
		figures = append(figures, compare(fmt.Sprintf("the page for %d days, 100,000 questions against 10,000", days), 50, t[0], t[1]).within(3))
	}
	r.section("Insights", "Baseline", figures...)
}

// insightsPage records questions over 89 days. Half are asked once, and the rest have Zipf frequencies.
func (r run) insightsPage(slug string, questions int) side {
	c := r.main.newCommunity(slug)
	r.exec(`WITH asked AS (
			SELECT md5($1::text || CASE WHEN n % 2 = 0 THEN -n ELSE floor(power($2::integer / 2, random())) END)::uuid AS gap_id,
			       now() - random() * interval '89 days' AS at
			FROM generate_series(1, $2) AS n),
		gaps AS (
			INSERT INTO search.gaps
			SELECT gap_id, (SELECT id FROM community.communities WHERE slug = $1), 0, count(*), min(at), max(at), '{}', false
			FROM asked GROUP BY gap_id)
		INSERT INTO search.questions (gap_id, asked_at, text, terms, model) SELECT gap_id, at, 'Why ' || gap_id, '{}', '' FROM asked`,
		slug, questions)
	id, moderator := c.newMember(slug)
	c.Operator.OK("PATCH /communities/"+slug+"/members/"+id, object{"role": "moderator"})
	view := r.viewing(moderator, "Dismiss")
	return func(query string) int { return view("/c/" + slug + "/insights" + query) }
}

// tags gives every thread of the main community one common tag and one of fifty others.
func (r run) tags() {
	c := r.main
	r.exec(`WITH c AS (SELECT id FROM community.communities WHERE slug = 'main')
		UPDATE community.topics SET tags = ARRAY['everything', 'tag-' || floor(50 * random())] WHERE community_id = (TABLE c)`)
	start := time.Now()
	c.Operator.OK("POST /communities/main/tags/everything/rename", object{"name": "common"})
	renaming := time.Since(start)
	_, err := c.timeToSearchable()
	require.NoError(r.tb, err)
	settle(r.tb, c.DatabaseURL)

	with := func(tag string) side {
		return func(query string) int {
			return int(c.call("search_community", object{"query": query, "filters": object{"tags": []string{tag}}}).Get("total").Int())
		}
	}
	searches := timeInterleaved(r.tb, c.Searches(*seed+forTags, withWarmUp(*queries)), c.search, with("common"), with("tag-7"))
	list := func(route, field string) side {
		return func(string) int { return int(c.agent.OK("GET /communities/main/"+route, nil).Get(field + ".#").Int()) }
	}
	lists := timeInterleaved(r.tb, make([]string, withWarmUp(*queries/3)),
		list("topics", "topics"), list("topics?tag=tag-7", "topics"), list("tags", "tags"), list("tags?mentioned_in=Is+tag+7+slow", "tags"))
	r.section("Tags", "Without",
		compare("search_community, a tag on every thread", 50, searches[1], searches[0]).within(1.2),
		compare("search_community, a tag on one in fifty", 50, searches[2], searches[0]).within(1.2),
		compare("topics with a tag", 50, lists[1], lists[0]),
		compare("all tags, against a page of topics", 50, lists[2], lists[0]),
		compare("the tags in a title, against a page of topics", 50, lists[3], lists[0]),
		figure{name: "renaming the tag on every thread", unit: "s", value: renaming.Seconds()})
}
