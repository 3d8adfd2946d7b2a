package bench_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/platform/component"
)

const (
	model = "sentence-transformers/all-MiniLM-L6-v2"

	// Embedding every thread would take most of an hour, and a scan costs the same whatever the vectors say.
	storeRandomVectors = `UPDATE search.embeddings SET model = (SELECT max(id)::text FROM search.embedding_models),
		serial = nextval('search.numbers'),
		vectors = (SELECT string_agg(sha512(int8send(number * 12 + n)), '') FROM generate_series(1, 12) AS n)
		WHERE model = '' AND thread_id <> ALL($1::uuid[])`
	makeBacklog = `UPDATE search.embeddings SET model = '', serial = NULL, vectors = NULL
		WHERE number IN (SELECT number FROM search.embeddings ORDER BY random() LIMIT (SELECT count(*) / 20 FROM search.embeddings))`
)

// hybrid measures hybrid search on the main community.
func (r run) hybrid(stock baseline) {
	short := r.main.Questions(*seed+forHybrid, withWarmUp(*shortCompared), oneLine)
	longer := r.main.Questions(*seed+forHybrid, withWarmUp(*longCompared), long)
	r.withModel(r.main, r.main.threadsAnswering(slices.Concat(short, longer)), func() {
		var figures []figure
		measure := func(length int, questions []string, target float64) {
			t := timeInterleaved(r.tb, questions, r.main.askHybrid, stock.ask)
			figures = append(figures,
				compare(suggestName(length), 50, t[0], t[1]).faster(target),
				compare(suggestName(length), 95, t[0], t[1]).faster(0))
		}
		measure(oneLine, short, 8)
		measure(long, longer, 10)
		require.Zero(r.tb, r.main.lexicalAnswers, "some questions were answered lexically")
		r.section(fmt.Sprintf("Hybrid search of %d posts", r.main.Posts), "Postgres", figures...)

		idle := timeInterleaved(r.tb, r.main.Questions(*seed+forRanking, withWarmUp(*queries), oneLine), r.main.askHybrid)[0]
		r.main.exec(makeBacklog)
		busy := timeInterleaved(r.tb, r.main.Questions(*seed+forBacklog, withWarmUp(*queries), oneLine), r.main.askHybrid)[0]
		r.section("Hybrid search during a backlog of embedding", "With none",
			compare(suggestName(oneLine), 95, busy, idle).within(2), r.hybridMemory())
	})
}

// hybridTimes times hybrid search of a community, for both lengths of question.
func (r run) hybridTimes(c *community) (short, longer timings, memory figure) {
	c.lexicalAnswers = 0
	r.withModel(c, nil, func() {
		short = timeInterleaved(r.tb, c.Questions(*seed+forHybridGrowth, withWarmUp(*queries), oneLine), c.askHybrid)[0]
		longer = timeInterleaved(r.tb, c.Questions(*seed+forHybridGrowth, withWarmUp(*queries), long), c.askHybrid)[0]
		require.Zero(r.tb, c.lexicalAnswers, "some questions were answered lexically")
		memory = r.hybridMemory()
	})
	return short, longer, memory
}

func (r run) hybridMemory() figure {
	return figure{name: "peak memory of search", unit: "MB", value: r.main.peakMegabytes(component.Search), atMost: 512}
}

// withModel restarts search with the embedding model, and calls measure.
// The given threads get real vectors, and any others without vectors get random ones.
func (r run) withModel(c *community, threadIDs []string, measure func()) {
	r.earlierPeaks[component.Search] = max(r.earlierPeaks[component.Search], c.peakMegabytes(component.Search))
	c.restart(component.Search, "HAMLET_EMBEDDING_MODEL="+model)
	defer c.restart(component.Search)

	await := func(what string, holds func(status gjson.Result) bool) {
		deadline := time.Now().Add(10 * time.Minute)
		for ; ; time.Sleep(time.Second) {
			if response, err := c.Operator.Get("/api/v1/communities/" + c.slug + "/search/status"); err == nil && holds(response.Result) {
				return
			}
			require.True(r.tb, time.Now().Before(deadline), "timed out waiting for %s", what)
		}
	}
	loaded := func(status gjson.Result) bool { return status.Get("embedding_model").Str == model }
	await("the model", loaded)
	c.exec(storeRandomVectors, append([]string{}, threadIDs...))
	await("the embeddings", func(status gjson.Result) bool { return loaded(status) && status.Get("embeddings_pending").Int() == 0 })
	// A replica that starts reads all the vectors before it uses the model.
	c.restart(component.Search, "HAMLET_EMBEDDING_MODEL="+model)
	await("the vectors", loaded)
	settle(r.tb, c.DatabaseURL)
	measure()
}

func (c *community) threadsAnswering(questions []string) (threadIDs []string) {
	for _, question := range questions {
		for _, id := range c.call("suggest_answer", object{"question": question}).Get("answers.#.topic_id").Array() {
			threadIDs = append(threadIDs, id.Str)
		}
	}
	return threadIDs
}

func (c *community) askHybrid(question string) int {
	found := c.call("suggest_answer", object{"question": question})
	if found.Get("mode").Str != "hybrid" {
		c.lexicalAnswers++
	}
	return len(found.Get("answers").Array())
}

func (s site) exec(statement string, arguments ...any) {
	conn, err := pgx.Connect(s.tb.Context(), s.DatabaseURL)
	require.NoError(s.tb, err)
	defer conn.Close(s.tb.Context())
	_, err = conn.Exec(s.tb.Context(), statement, arguments...)
	require.NoError(s.tb, err)
}
