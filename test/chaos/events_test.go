//go:build chaos

package chaos_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"

	"github.com/tidwall/gjson"
)

// inbox is a webhook's receiver. As the manual tells receivers to, it ignores an id that it has already seen.
type inbox struct {
	mutex sync.Mutex
	seen  map[string]bool
	// events counts by "type subject".
	events  map[string]int
	repeats int
}

func (s site) subscribe() *inbox {
	in := &inbox{seen: map[string]bool{}, events: map[string]int{}}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		in.mutex.Lock()
		defer in.mutex.Unlock()
		if id := r.Header.Get("Webhook-Id"); in.seen[id] {
			in.repeats++
		} else if err == nil {
			in.seen[id] = true
			in.events[gjson.GetBytes(body, "type").Str+" "+gjson.GetBytes(body, "data.id").Str]++
		}
	}))
	s.t.Cleanup(receiver.Close)
	s.Operator.OK("POST "+community+"/webhooks", object{"url": receiver.URL, "events": []string{"*"}})
	return in
}

// checkEvents wants exactly the events that the ledger implies.
func (s site) checkEvents(book *ledger, in *inbox) {
	want := map[string]int{}
	for _, e := range book.entries {
		for eventType, due := range map[string]bool{
			e.noun + ".created":  e.fate == published || e.fate == deleted,
			"reply.updated":      e.edited,
			"reply.deleted":      e.fate == deleted,
			"solution.marked":    e.solves,
			"approval.requested": e.held,
			"approval.applied":   e.held && e.fate == published,
			"approval.rejected":  e.fate == rejected,
		} {
			if due {
				want[eventType+" "+e.id] = 1
			}
		}
	}
	var repeats int
	s.awaitNoProblems(func() []string {
		in.mutex.Lock()
		defer in.mutex.Unlock()
		repeats = in.repeats
		return differences(want, in.events)
	})
	s.t.Logf("%d events have arrived, with %d repeats", len(want), repeats)
}
