// Package bench_test measures the real binary, each figure beside a baseline from the same run.
package bench_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type object = harness.Object

// load creates a community and imports the threads. It returns a function that waits until they are searchable.
func load(tb testing.TB, operator harness.Client, slug, network string, threads []thread) (awaitIndex func()) {
	tb.Helper()
	operator.OK("POST /communities", object{"slug": slug, "network": network})
	var version int64
	for batch := range slices.Chunk(records(threads), 1000) {
		response := operator.OK("POST /communities/"+slug+"/import", object{"source": "corpus", "records": batch})
		require.Empty(tb, response.Get(`outcomes.#(status!="created")`).Raw)
		version = response.Get("content_version").Int()
	}
	return func() {
		indexed := func() bool {
			status, err := operator.Try("GET /communities/"+slug+"/search/status", nil)
			return err == nil && status.Get("indexed_version").Int() >= version
		}
		require.Eventually(tb, indexed, 30*time.Minute, 100*time.Millisecond, "%s is never indexed", slug)
	}
}

func records(threads []thread) []object {
	all := []object{{"id": "author", "author": object{"name": "author"}}}
	for i, t := range threads {
		id := func(post int) string { return fmt.Sprint(i, "-", post) }
		for j, content := range t.posts {
			if post := (object{"author_id": "author", "content": content}); j == 0 {
				all = append(all, object{"id": id(j), "topic": object{"title": t.title, "category": "general", "post": post}})
			} else {
				all = append(all, object{"id": id(j), "reply": object{"topic_id": id(0), "post": post}})
			}
		}
		if t.solved {
			all = append(all, object{"id": id(0) + "-solved", "solution": object{"topic_id": id(0), "reply_id": id(1)}})
		}
	}
	return all
}
