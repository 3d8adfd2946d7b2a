package web_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheSearchPageShowsAThreadOnceAndOffersAnswers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	owner := w.acme.Owner
	busy := w.acme.Topic(owner, "How do I bridge two MQTT brokers?", "Both are local.")
	w.acme.Solve(w.acme.Reply(owner, busy, "Bridge the two brokers with a connection block."))
	w.acme.Reply(owner, busy, "Thanks.")
	for i := range 20 {
		w.acme.Article(fmt.Sprint("Note ", i), "It mentions MQTT.")
	}
	w.acme.AwaitIndex()

	search := w.anonymous().open("/c/acme/search")
	first := search.send("Search", typed{"query": "mqtt"}).says("23 results", "Solution").omits("Thanks.").omits("These may answer it")
	assert.Len(t, elements(first.in("ol", "bridge").root, "li"), 20)
	second := first.follow("Next").omits("bridge").omits("Next")
	assert.Len(t, elements(second.in("ol", "Note").root, "li"), 1)

	search.send("Search", typed{"query": "How do I bridge two MQTT brokers please?"}).
		says("Nothing found", "These may answer it", "connection block").omits("suggest_answer")
	search.send("Search", typed{"query": "zeppelin"}).says("No post that you can see has “zeppelin”").omits("These may answer it")
}
