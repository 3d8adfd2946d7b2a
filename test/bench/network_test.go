package bench_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/test/bench/corpus"
)

// network puts each question to `find_answer` over many communities,
// and to `suggest_answer` on the main one, which is closed and has all their posts.
func (r run) network() {
	threads := slices.Collect(r.threads)
	count := min(*communities, len(threads))
	waits := make([]func(), count)
	for i := range waits {
		waits[i] = r.main.joinNetwork(fmt.Sprint("part-", i), threads[i*len(threads)/count:(i+1)*len(threads)/count])
	}
	for _, awaitIndex := range waits {
		awaitIndex()
	}
	settle(r.tb, r.main.DatabaseURL)

	anonymous := r.main.agent.As("")
	var figures []figure
	for _, length := range []int{oneLine, long} {
		var found, suggested []string
		find := func(question string) int {
			content, err := anonymous.CallTool("/mcp", "find_answer", object{"question": question})
			require.NoError(r.tb, err)
			found = append(found, content.Get("answers.0.title").Str)
			return len(content.Get("answers").Array())
		}
		suggest := func(question string) int {
			content := r.main.call("suggest_answer", object{"question": question})
			suggested = append(suggested, content.Get("answers.0.title").Str)
			return len(content.Get("answers").Array())
		}
		t := timeInterleaved(r.tb, r.main.Questions(*seed+forNetwork, withWarmUp(*queries), length), find, suggest)
		name := "find_answer, " + lengthNames[length]
		figures = append(figures, compare(name, 50, t[0], t[1]), compare(name, 95, t[0], t[1]),
			figure{name: "same first answer, " + lengthNames[length], unit: "%", value: percentAlike(found, suggested)})
	}
	r.section(fmt.Sprintf("The same posts in %d communities of the network", count), "In one", figures...)
}

// joinNetwork creates a community and imports the threads over REST, which for a thousand communities is
// quicker than the command. It returns a function that waits until they are searchable.
func (s site) joinNetwork(slug string, threads []corpus.Thread) (awaitIndex func()) {
	s.Operator.OK("POST /communities", object{"slug": slug, "visibility": "public", "network": "read"})
	var version int64
	for batch := range slices.Chunk(records(threads), 1000) {
		response := s.Operator.OK("POST /communities/"+slug+"/import", object{"source": "corpus", "records": batch})
		require.Empty(s.tb, response.Get(`outcomes.#(status!="created")`).Raw)
		version = response.Get("content_version").Int()
	}
	return func() {
		indexed := func() bool {
			status, err := s.Operator.Try("GET /communities/"+slug+"/search/status", nil)
			return err == nil && status.Get("indexed_version").Int() >= version
		}
		require.Eventually(s.tb, indexed, 30*time.Minute, 100*time.Millisecond, "%s is never indexed", slug)
	}
}

func records(threads []corpus.Thread) []object {
	all := []object{{"id": "author", "author": object{"name": "author"}}}
	for i, t := range threads {
		id := func(post int) string { return fmt.Sprint(i, "-", post) }
		for j, content := range t.Posts {
			if post := (object{"author_id": "author", "content": content}); j == 0 {
				all = append(all, object{"id": id(j), "topic": object{"title": t.Title, "category": "general", "post": post}})
			} else {
				all = append(all, object{"id": id(j), "reply": object{"topic_id": id(0), "post": post}})
			}
		}
		if t.Solved {
			all = append(all, object{"id": id(0) + "-solved", "solution": object{"topic_id": id(0), "reply_id": id(1)}})
		}
	}
	return all
}
