package webhook_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

func TestFailuresAreRetriedLoggedAndReplayed(t *testing.T) {
	t.Parallel()
	r := newRig(t, 0, 0)
	r.answerWith(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
		_, _ = w.Write(append([]byte("oh\x00no\xff"), bytes.Repeat([]byte("!"), 1<<20)...))
	})
	r.post()
	old := r.await("failed:3")[0]
	for range 3 {
		assert.Equal(t, old.GetEventId(), r.next().header.Get("Webhook-Id"))
	}
	assert.EqualValues(t, 500, old.GetAttempts()[0].GetStatusCode().GetValue())
	assert.Equal(t, "oh\uFFFDno\uFFFD"+strings.Repeat("!", 1018), old.GetAttempts()[0].GetResponse())

	r.Exec("UPDATE webhook.deliveries SET updated_at = '2026-01-01'")
	r.post()
	r.await("failed:3 failed:3")
	assert.EqualValues(t, 2, r.endpoint().GetFailedCount())
	r.answerStatus(http.StatusNoContent)
	replay, err := r.Webhooks.ReplayFailed(r.admin, &webhookv1.ReplayFailedRequest{
		Community: "acme",
		Id:        r.webhook.GetId(),
		Since:     "2026-01-02",
	})
	require.NoError(t, err)
	assert.EqualValues(t, 1, replay.GetReplayed())
	r.await("succeeded:4 failed:3")
	assert.Nil(t, r.endpoint().GetFailingSince())

	_, err = r.Webhooks.ReplayDelivery(r.admin, &webhookv1.ReplayDeliveryRequest{
		Community:  "acme",
		Id:         r.webhook.GetId(),
		DeliveryId: old.GetId(),
	})
	require.NoError(t, err)
	r.await("succeeded:4 succeeded:4")
}

func TestRedirectIsAFailureAndRetryAfterIsHeeded(t *testing.T) {
	t.Parallel()
	r := newRig(t, 0)
	r.answerWith(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Retry-After", "3600")
		http.Redirect(w, request, "/elsewhere", http.StatusTemporaryRedirect)
	})
	r.post()
	r.await("pending:1") // The log reads attempts last, so the list that first has this one may have the earlier due time.
	delivery := r.await("pending:1")[0]
	assert.WithinRange(t, delivery.GetNextAttemptAt().AsTime(), time.Now().Add(58*time.Minute), time.Now().Add(67*time.Minute))
	assert.Len(t, r.received, 1)

	r.answerStatus(http.StatusOK)
	_, err := r.Webhooks.ReplayFailed(r.admin, &webhookv1.ReplayFailedRequest{Community: "acme", Id: r.webhook.GetId()})
	require.NoError(t, err)
	r.await("succeeded:2")
}

func TestOverloadedReceiverDelaysAllItsDeliveries(t *testing.T) {
	t.Parallel()
	for status, asked := range map[int]struct {
		retryAfter string
		wait       time.Duration
	}{
		http.StatusTooManyRequests:    {"3", 3 * time.Second},
		http.StatusServiceUnavailable: {"3", 3 * time.Second},
		http.StatusBadGateway:         {"", 2 * time.Second},
		http.StatusGatewayTimeout:     {"", 2 * time.Second},
	} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, 2*time.Second)
			r.answerWith(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", asked.retryAfter)
				w.WriteHeader(status)
			})
			r.post()
			refused := r.await("pending:1")[0].GetAttempts()[0].GetStartedAt().AsTime()
			r.answerStatus(http.StatusOK)
			r.post()
			next := r.await("succeeded:1 succeeded:2")[0].GetAttempts()[0].GetStartedAt().AsTime()
			assert.GreaterOrEqual(t, next.Sub(refused), asked.wait)
		})
	}
}

func TestFailingEndpointIsDisabledAndItsEventsWait(t *testing.T) {
	t.Parallel()
	r := newRig(t, 0)
	r.answerStatus(http.StatusGone)
	r.post()
	r.await("pending:1")
	assert.Contains(t, r.endpoint().GetDisabledReason().GetValue(), "410")
	r.post()
	r.await("pending:0 pending:1")
	assert.EqualValues(t, 2, r.endpoint().GetPendingCount())

	r.answerStatus(http.StatusBadGateway)
	r.update(&webhookv1.UpdateWebhookRequest{Paused: new(false)})
	r.await("failed:2 failed:2")
	assert.Equal(t, "active", r.endpoint().GetStatus())

	r.Exec("UPDATE webhook.endpoints SET failing_since = failing_since - interval '5 days'")
	r.post()
	r.await("pending:1 failed:2 failed:2")
	assert.Contains(t, r.endpoint().GetDisabledReason().GetValue(), "five days")
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 2, r.Count("SELECT count(*) FROM community.audit_entries WHERE action = 'webhook.disabled'"))
	})
}

func TestHangingEndpointTakesOnlyItsShare(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	released := make(chan struct{})
	defer close(released)
	r.answerWith(func(http.ResponseWriter, *http.Request) { <-released })
	var healthy atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { healthy.Add(1) }))
	defer other.Close()
	_, err := r.Webhooks.CreateWebhook(r.admin, &webhookv1.CreateWebhookRequest{Community: "acme", Url: other.URL})
	require.NoError(t, err)

	for range 20 {
		r.post()
	}
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, []int{20, 8}, []int{int(healthy.Load()), len(r.received)}) })

	for _, delivery := range r.await(strings.TrimSpace(strings.Repeat("pending:0 ", 20))) {
		_, err := r.Webhooks.ReplayDelivery(r.admin, &webhookv1.ReplayDeliveryRequest{
			Community:  "acme",
			Id:         r.webhook.GetId(),
			DeliveryId: delivery.GetId(),
		})
		require.NoError(t, err)
	}
	r.post()
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.EqualValues(c, 21, healthy.Load()) })
	assert.Len(t, r.received, 8, "replaying gets no more")
}

func TestEndpointGetsOnlyWhatItChoseSinceItExists(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.update(&webhookv1.UpdateWebhookRequest{Events: []string{"reply.created"}})
	other := r.Community("other")
	other.Reply(other.Owner, other.Topic(other.Owner, "Elsewhere", "text"), "text")
	topic := r.post()
	r.acme.Reply(r.acme.Owner, topic, "first")
	assert.Equal(t, "reply.created", r.await("succeeded:1")[0].GetEventType())

	// Every event comes again, the owner's joining among them, which is older than the endpoint.
	r.update(&webhookv1.UpdateWebhookRequest{Events: []string{"*"}})
	stacktest.RepeatEvents(t, r.DB, "community")
	r.acme.Reply(r.acme.Owner, topic, "second")
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Contains(c, string(r.next().body), "second") })
	r.await("succeeded:1 succeeded:1")
}

func TestLogIsKeptFor30Days(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.post()
	r.post()
	deliveries := r.await("succeeded:1 succeeded:1")
	r.update(&webhookv1.UpdateWebhookRequest{Paused: new(true)})
	r.post()
	r.await("pending:0 succeeded:1 succeeded:1")
	r.Exec("UPDATE webhook.deliveries SET updated_at = now() - CASE id WHEN $1 THEN interval '29 days' ELSE interval '31 days' END",
		deliveries[0].GetId())
	r.Stop(component.Webhook)
	require.NoError(t, r.Resume(t.Context(), component.Webhook))
	assert.Equal(t, deliveries[0].GetId(), r.await("failed:0 succeeded:1")[1].GetId())
}
