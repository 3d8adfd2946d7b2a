package bench_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/test/bench/corpus"
	"github.com/hamlet/hamlet/test/harness"
)

// site is one process of each component, with no rate limits.
type site struct {
	*harness.Cluster

	tb testing.TB
}

func startSite(tb testing.TB) site {
	tb.Helper()
	return site{harness.StartCluster(tb, 1, "HAMLET_READS_PER_MINUTE=0", "HAMLET_WRITES_PER_MINUTE=0"), tb}
}

func (s site) peakMegabytes(name component.Name) float64 {
	peak, err := s.Replicas[name][0].PeakMemory()
	require.NoError(s.tb, err)
	return float64(peak) / 1e6
}

// community is used by an agent whose writes need no approval.
type community struct {
	site
	corpus.Sample

	slug  string
	agent harness.Client
	// importTime is until its threads were searchable.
	importTime time.Duration
	// lexicalAnswers counts the hybrid questions that fell back to lexical search, as some do during a backlog.
	lexicalAnswers int
}

func (s site) newCommunity(slug string) *community {
	s.Operator.OK("POST /communities", object{"slug": slug, "visibility": "public"})
	_, agent := s.Operator.NewAgent(slug, "bench", "topic:create", "reply:create")
	return &community{site: s, slug: slug, agent: agent}
}

// newMember returns the id of a new member, and a client with their sign-in.
func (c *community) newMember(name string) (string, harness.Client) {
	const password = "only for this benchmark"
	email := name + "@example.com"
	id := c.Operator.OK("POST /users", object{"name": name, "email": email, "password": password}).Get("id").Str
	member := c.Operator.As(c.Operator.OK("POST /sign-in", object{"email": email, "password": password}).Get("token").Str)
	member.OK("PUT /communities/"+c.slug+"/members/"+id, nil)
	return id, member
}

func (c *community) fill(dump string, sample corpus.Sample) {
	c.Sample = sample
	env := []string{"HAMLET_URL=" + c.Operator.URL, "HAMLET_KEY=" + c.Operator.Key}
	start := time.Now()
	output, err := harness.Run(c.tb, env, "import", "stackexchange", dump, "--community", c.slug)
	c.importTime = time.Since(start)
	require.NoError(c.tb, err, output)
	lastTitle := `"` + strings.ReplaceAll(sample.LastTitle, `"`, " ") + `"`
	require.Positive(c.tb, c.search(lastTitle), "the import returned before its last thread was searchable:\n%s", output)
}

func (s site) communityOf(slug string, threads corpus.Threads) *community {
	c := s.newCommunity(slug)
	dump := writeDump(s.tb, threads)
	defer os.Remove(dump)
	c.fill(dump, sampleOf(s.tb, threads))
	return c
}

// restart waits until the others have reconnected, since no second replica serves them meanwhile.
func (c *community) restart(name component.Name, env ...string) {
	c.Replicas[name][0].Restart(env...)
	require.Eventually(c.tb, func() bool {
		return errorOf(c.try("list_categories", object{})) == nil && errorOf(c.try("search_community", object{"query": "anything"})) == nil
	}, time.Minute, 100*time.Millisecond)
}

func (c *community) try(tool string, arguments object) (gjson.Result, error) {
	return c.agent.CallTool("/c/"+c.slug+"/mcp", tool, arguments)
}

func (c *community) call(tool string, arguments object) gjson.Result {
	content, err := c.try(tool, arguments)
	require.NoError(c.tb, err)
	return content
}

// suggest returns the titles of the five answers.
func (c *community) suggest(question string) (titles []string) {
	for _, title := range c.call("suggest_answer", object{"question": question}).Get("answers.#.title").Array() {
		titles = append(titles, title.Str)
	}
	return titles
}

func (c *community) ask(question string) int { return len(c.suggest(question)) }

// search returns the total.
func (c *community) search(query string) int {
	return int(c.call("search_community", object{"query": query}).Get("total").Int())
}

// timeToSearchable counts from the sending of a new topic. It may be called from any goroutine.
func (c *community) timeToSearchable() (time.Duration, error) {
	word := rand.Text()
	start := time.Now()
	if _, err := c.try("create_topic", object{"category": "general", "title": "About " + word, "content": "Is it found?"}); err != nil {
		return 0, err
	}
	for time.Since(start) < 10*time.Minute {
		found, err := c.try("search_community", object{"query": word})
		if err != nil || found.Get("total").Int() > 0 {
			return time.Since(start), err
		}
		time.Sleep(20 * time.Millisecond)
	}
	return 0, fmt.Errorf("a new topic in %s is never searchable", c.slug)
}

// settle vacuums and checkpoints, so that Postgres does neither during a measurement.
func settle(tb testing.TB, databaseURL string) {
	tb.Helper()
	conn, err := pgx.Connect(tb.Context(), databaseURL)
	require.NoError(tb, err)
	defer conn.Close(tb.Context())
	for _, statement := range []string{"VACUUM ANALYZE", "CHECKPOINT"} {
		_, err = conn.Exec(tb.Context(), statement)
		require.NoError(tb, err)
	}
}

func writeDump(tb testing.TB, threads corpus.Threads) (path string) {
	tb.Helper()
	file, err := os.Create(filepath.Join(tb.TempDir(), "Posts.xml"))
	require.NoError(tb, err)
	require.NoError(tb, corpus.WriteDump(file, threads))
	require.NoError(tb, file.Sync()) // Else the disk would be busy with it during the import.
	require.NoError(tb, file.Close())
	return file.Name()
}

func sampleOf(tb testing.TB, threads corpus.Threads) corpus.Sample {
	tb.Helper()
	sample, err := corpus.NewSample(threads)
	require.NoError(tb, err)
	return sample
}
