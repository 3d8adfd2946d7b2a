//go:build chaos

package chaos_test

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/test/harness"
)

// journey follows a held topic through the background work: it is approved, applied, indexed and delivered to a webhook.
type journey struct {
	moderator, agent harness.Client
	delivered        sync.Map
	book             *ledger
}

const journeys = "/communities/journeys"

func (s site) newJourney() *journey {
	j := &journey{moderator: s.Operator, book: &ledger{}}
	s.Operator.OK("POST /communities", object{"slug": "journeys", "visibility": "public"})
	_, j.agent = s.Operator.NewAgent("journeys", "held")
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		j.delivered.Store(gjson.GetBytes(body, "data.id").Str, true)
	}))
	s.t.Cleanup(receiver.Close)
	s.Operator.OK("POST "+journeys+"/webhooks", object{"url": receiver.URL, "events": []string{"topic.created"}})
	return j
}

func (j *journey) completes() bool {
	title := rand.Text()
	held := overREST(j.agent, "POST "+journeys+"/topics", object{"category": "general", "title": title, "content": "text"})
	id := held.content.Get("details.approval_id").Str
	if held.code != apierr.ApprovalRequired || !overREST(j.moderator, "POST "+journeys+"/approvals/"+id+"/approve", object{}).accepted() {
		return false
	}
	return soon(func() bool {
		_, delivered := j.delivered.Load(id)
		return delivered && finds(j.moderator, journeys, title)
	})
}

// indexesUnderLoad uses the clients' community, whose locks a struck replica holds.
func (j *journey) indexesUnderLoad() bool {
	title := rand.Text()
	e := &entry{marker: title, noun: "topic", content: title + " every"}
	j.book.add(e)
	created := overREST(j.moderator, "POST "+community+"/topics", object{"category": "general", "title": title, "content": e.content})
	return created.accepted() && soon(func() bool { return finds(j.moderator, community, title) })
}

func finds(client harness.Client, community, word string) bool {
	return overREST(client, "GET "+community+"/search?query="+word, nil).content.Get("total").Int() == 1
}

func soon(holds func() bool) bool {
	for start := time.Now(); time.Since(start) < 5*time.Second; time.Sleep(50 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

// awaitService returns how long it took until a round of every probe and journey had succeeded, with no failure in the next four.
// A single round could miss the struck replicas.
func awaitService(t *testing.T, probes *probes, j *journey) (took time.Duration) {
	t.Helper()
	start := time.Now()
	for streak := 0; streak < 5; streak++ {
		require.Less(t, time.Since(start), recoveryTimeout, "Hamlet does not recover")
		if !probes.allSucceed() || !j.indexesUnderLoad() || !j.completes() {
			streak = -1
			time.Sleep(100 * time.Millisecond)
		} else if streak == 0 {
			took = time.Since(start)
		}
	}
	return took
}
