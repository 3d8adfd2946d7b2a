package e2e_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

// Webhooks in these tests may reach the test's own listeners, and nothing else is ever named.
var webhookSettings = []string{"HAMLET_WEBHOOK_ALLOW_CIDRS=127.0.0.1/32", "HAMLET_READS_PER_MINUTE=0", "HAMLET_WRITES_PER_MINUTE=0"}

// subscribe adds a webhook whose receiver verifies each request, and then lets answer choose its status.
// It returns the webhook's route.
func subscribe(tb testing.TB, admin harness.Client, community string, answer func(*http.Request, gjson.Result) int) string {
	tb.Helper()
	var verifier atomic.Pointer[standardwebhooks.Webhook]
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil && assert.NoError(tb, verifier.Load().Verify(body, r.Header)) {
			w.WriteHeader(answer(r, gjson.ParseBytes(body)))
		}
	}))
	tb.Cleanup(receiver.Close)
	webhook := admin.OK("POST "+community+"/webhooks", object{"url": receiver.URL, "events": []string{"*"}})
	library, err := standardwebhooks.NewWebhook(webhook.Get("secret").Str)
	require.NoError(tb, err)
	verifier.Store(library)
	return community + "/webhooks/" + webhook.Get("id").Str
}

func TestReceiverGetsEveryEventType(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 1, webhookSettings...)
	var bodies sync.Map
	subscribe(t, f.Operator, acme, func(r *http.Request, body gjson.Result) int {
		assert.Equal(t, body.Get("id").Str, r.Header.Get("Webhook-Id"))
		assert.Equal(t, body.Get("request_id").Str, r.Header.Get("X-Request-Id"))
		bodies.Store(body.Get("type").Str, body)
		return http.StatusOK
	})

	do := func(route string, body object) harness.Response {
		return f.Operator.OK(strings.Replace(route, " ", " "+acme, 1), body)
	}
	tooLate, rejected, ignored := f.holdReply("too late"), f.holdReply("rejected"), f.holdReply("ignored")
	approval := f.approve(f.holdReply("approved"), "applied")
	reply := approval.Get("id").Str
	// Its text would not be sent once the reply is deleted.
	stacktest.Eventually(t, func(c *assert.CollectT) {
		_, arrived := bodies.Load("reply.created")
		assert.True(c, arrived)
	})
	do("POST /approvals/"+rejected+"/reject", object{"reason": "no"})
	f.exec("UPDATE approvals.approvals SET expires_at = now() WHERE id = $1", ignored)
	do("PATCH /posts/"+reply, object{"content": "edited"})
	do("POST /posts/"+reply+"/solution", nil)
	do("DELETE /posts/"+reply+"/solution", nil)
	flagID := do("POST /flags", object{"post_id": reply, "reason": "spam"}).Get("flag_id").Str
	do("POST /flags/"+flagID+"/resolve", nil)
	do("DELETE /posts/"+reply, nil)
	do("POST /topics", object{"category": "general", "title": "Another", "content": "text"})
	do("PATCH /topics/"+f.topic, object{"title": "Retitled"})
	do("DELETE /topics/"+f.topic, nil)
	f.approve(tooLate, "failed")
	do("POST /articles", object{"title": "Guide", "content": "text"})
	do("PATCH /articles/guide", object{"content": "more"})
	do("DELETE /articles/guide", nil)
	member := f.person("member").OK("GET /me", nil).Get("id").Str
	do("POST /conversations", object{"participant_ids": []string{member}, "content": "private"})
	do("PUT /bans/"+member, object{"reason": "spam"})
	do("DELETE /members/"+member, nil)

	stacktest.Eventually(t, func(c *assert.CollectT) {
		var types []string
		for eventType, value := range bodies.Range {
			body := value.(gjson.Result)
			types = append(types, eventType.(string))
			assert.Equal(c, "acme", body.Get("community").Str)
			for _, field := range []string{"timestamp", "request_id", "data.id", "data.title", "data.url"} {
				assert.NotEmpty(c, body.Get(field).Str, "%s of %s", field, eventType)
			}
		}
		assert.ElementsMatch(c, strings.Fields(`
			topic.created topic.updated topic.deleted reply.created reply.updated reply.deleted solution.marked solution.unmarked
			article.created article.updated article.deleted flag.created flag.resolved member.joined member.left member.banned
			approval.requested approval.applied approval.rejected approval.failed approval.expired`), types)
	})
	created, _ := bodies.Load("reply.created")
	assert.JSONEq(t, fmt.Sprintf(`["helper (agent)", "Operator", %q, "approved"]`, approval.Get("request_id").Str),
		created.(gjson.Result).Get("[actor.name,approved_by.name,request_id,data.content]").Raw)
}

func TestOneRequestIDFindsItsAuditEntryDeliveryAndLogLine(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 1, webhookSettings...)
	webhook := subscribe(t, f.Operator, acme, func(*http.Request, gjson.Result) int { return http.StatusOK })
	f.Operator.OK("POST "+acme+"/topics/"+f.topic+"/replies", object{"content": "another request"})
	requestID := f.Operator.OK("POST "+acme+"/topics/"+f.topic+"/replies", object{"content": "text"}).Header.Get("X-Request-Id")

	eventID := f.Operator.OK("GET "+acme+"/audit?request_id="+requestID, nil).Get("entries.0.id").Str
	stacktest.Eventually(t, func(c *assert.CollectT) {
		listed := f.Operator.OK("GET "+webhook+"/deliveries?request_id="+requestID, nil)
		assert.JSONEq(c, `[["`+eventID+`", "succeeded"]]`, listed.Get("deliveries.#.[event_id,status]").Raw)
		assert.Regexp(c, `webhook attempt.*"request_id":"`+requestID, f.Log())
	})
}

func TestLoadEveryEventArrivesThoughRefusedTwiceAndAReplicaIsKilled(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 2, append(webhookSettings, "HAMLET_WEBHOOK_RETRY_SCHEDULE=50ms,50ms,50ms")...)
	const total = 1000
	var mutex sync.Mutex
	tries, accepted := map[string]int{}, map[string]bool{}
	halfway, allAccepted := make(chan struct{}), make(chan struct{})
	reachHalfway := sync.OnceFunc(func() { close(halfway) })
	finish := sync.OnceFunc(func() { close(allAccepted) })
	var hanging atomic.Bool
	caught := make(chan struct{})
	catch := sync.OnceFunc(func() { close(caught) })
	webhook := subscribe(t, f.Operator, acme, func(r *http.Request, body gjson.Result) int {
		if hanging.Load() {
			catch()
			<-r.Context().Done()
			return http.StatusGatewayTimeout
		}
		mutex.Lock()
		defer mutex.Unlock()
		id := r.Header.Get("Webhook-Id")
		tries[id]++
		if tries[id] <= 2 {
			return http.StatusServiceUnavailable
		}
		accepted[body.Get("data.content").Str] = true
		switch len(accepted) {
		case total / 2:
			reachHalfway()
		case total:
			finish()
		}
		return http.StatusOK
	})
	await := func(milestone chan struct{}) {
		select {
		case <-milestone:
		case <-time.After(3 * time.Minute):
			t.Fatalf("deliveries stalled: %s", f.Operator.OK("GET "+webhook, nil).Raw)
		}
	}

	post := func(from, to int) {
		for i := from; i < to; i++ {
			f.Operator.OK("POST "+acme+"/topics/"+f.topic+"/replies", object{"content": fmt.Sprint("reply ", i)})
		}
	}

	post(0, total/2)
	await(halfway)
	// Stop the survivor briefly, so that the victim is sure to be killed while it holds a lease.
	victim, survivor := f.Replicas[component.Webhook][0], f.Replicas[component.Webhook][1]
	survivor.Stop()
	hanging.Store(true)
	post(total/2, total/2+3)
	await(caught)
	victim.Kill()
	hanging.Store(false)
	require.Positive(t, f.count("SELECT count(*) FROM webhook.deliveries WHERE leased_until BETWEEN now() AND now() + interval '1 minute'"))
	survivor.Start()
	post(total/2+3, total)
	await(allAccepted)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.JSONEq(c, "[0, 0]", f.Operator.OK("GET "+webhook, nil).Get("[pending_count,failed_count]").Raw)
	})
	mutex.Lock()
	defer mutex.Unlock()
	assert.Len(t, tries, total, "each event keeps one webhook-id")
}

// BenchmarkWebhookBesideHangingOnes compares a healthy endpoint's delay, from an event to its
// arrival, with and without ten endpoints that never answer. The two are interleaved, so drift cancels out.
func BenchmarkWebhookBesideHangingOnes(b *testing.B) {
	operator := harness.StartDev(b, b.TempDir(), webhookSettings...).Operator
	arrived := make(chan time.Duration, 1)
	hangUntil := b.Context().Done()
	subscribe(b, operator, "/communities/demo", func(_ *http.Request, body gjson.Result) int {
		arrived <- time.Since(body.Get("timestamp").Time())
		return http.StatusOK
	})
	measure := func() (delays []time.Duration) {
		for range 100 {
			operator.OK("POST /communities/demo/topics", object{"category": "general", "title": rand.Text(), "content": "text"})
			delays = append(delays, <-arrived)
		}
		return delays
	}

	var alone, beside []time.Duration
	for b.Loop() {
		alone = append(alone, measure()...)
		var hanging []string
		for range 10 {
			hanging = append(hanging, subscribe(b, operator, "/communities/demo", func(r *http.Request, _ gjson.Result) int {
				select {
				case <-r.Context().Done():
				case <-hangUntil:
				}
				return http.StatusGatewayTimeout
			}))
		}
		beside = append(beside, measure()...)
		for _, webhook := range hanging {
			operator.OK("DELETE "+webhook, nil)
		}
	}
	b.ReportMetric(harness.Percentile(alone, 95), "alone-p95-ms")
	b.ReportMetric(harness.Percentile(beside, 95), "beside-p95-ms")
	b.ReportMetric(harness.Percentile(beside, 95)/harness.Percentile(alone, 95), "beside/alone")
}
