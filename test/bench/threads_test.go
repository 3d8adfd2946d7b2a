package bench_test

import (
	"fmt"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/test/harness"
)

// longThreads compares the longest thread with one a tenth as long, in each shape.
func (r run) longThreads() {
	c := r.main.newCommunity("threads")
	for _, shape := range []string{"flat", "chain"} {
		chain := shape == "chain"
		c.threadCosts(*replies/10, chain) // This warms it up.
		shorter, longer := c.threadCosts(*replies/10, chain), c.threadCosts(*replies, chain)
		var figures []figure
		for i, step := range []string{"import", "get_topic", "the first page", "export", "delete"} {
			figures = append(figures, figure{name: step, unit: "ms", value: longer[i], baseline: shorter[i], atMost: 15})
		}
		r.section(fmt.Sprintf("A thread of %d replies, %s", *replies, shape), "A tenth", figures...)

		took := c.replyTimes(*replies, chain)
		few := *replies / 50
		r.section("The same, written one by one", "The first", figure{
			name: fmt.Sprintf("create_reply p50, the last %d", few), unit: "ms", atMost: 1.5,
			value: harness.Percentile(took[len(took)-few:], 50), baseline: harness.Percentile(took[:few], 50),
		})
	}
}

// threadCosts has the median milliseconds of each step in a thread's life.
func (c *community) threadCosts(replies int, chain bool) (medians []float64) {
	var slug string
	get := func(path string) {
		response, err := c.Operator.Get(path)
		require.NoError(c.tb, err)
		require.Equal(c.tb, http.StatusOK, response.Status)
	}
	steps := []func(){
		func() { slug = c.Operator.ImportThread(c.slug, replies, chain) },
		func() {
			require.EqualValues(c.tb, replies+1, c.call("get_topic", object{"topic_id": slug}).Get("posts.#").Int())
		},
		func() { get("/c/" + c.slug + "/t/" + slug) },
		func() { get("/api/v1/communities/" + c.slug + "/export") },
		func() { c.Operator.OK("DELETE /communities/"+c.slug+"/topics/"+slug, nil) },
	}
	took := make([][]time.Duration, len(steps))
	for range 3 {
		for i, step := range steps {
			require.NoError(c.tb, errorOf(c.timeToSearchable())) // No step pays for indexing the one before.
			start := time.Now()
			step()
			took[i] = append(took[i], time.Since(start))
		}
	}
	for _, samples := range took {
		medians = append(medians, harness.Percentile(samples, 50))
	}
	return medians
}

func (c *community) replyTimes(replies int, chain bool) (took []time.Duration) {
	topic := c.Operator.ImportThread(c.slug, 0, chain)
	var parent string
	for n := range replies {
		start := time.Now()
		reply := c.call("create_reply", object{"topic_id": topic, "parent_post_id": parent, "content": fmt.Sprint("Reply ", n)})
		took = append(took, time.Since(start))
		if chain {
			parent = reply.Get("post_id").Str
		}
	}
	c.Operator.OK("DELETE /communities/"+c.slug+"/topics/"+topic, nil)
	return took
}
