package webhook_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

type received struct {
	header http.Header
	body   []byte
}

// rig is a community with one webhook, whose receiver is the test's own.
type rig struct {
	*stacktest.Hamlet
	acme     stacktest.Community
	admin    context.Context
	webhook  *webhookv1.Webhook
	received chan received
	// answer is how the receiver responds. By default that is with 200.
	answer atomic.Pointer[http.HandlerFunc]

	t *testing.T
}

func newRig(t *testing.T, retrySchedule ...time.Duration) *rig {
	t.Helper()
	r := &rig{t: t, received: make(chan received, 1000)}
	r.answerWith(func(http.ResponseWriter, *http.Request) {})
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		answer := *r.answer.Load()
		r.received <- received{request.Header, body}
		answer(w, request)
	}))
	t.Cleanup(receiver.Close)
	r.Hamlet = stacktest.Start(t, settings.Env{"HAMLET_WEBHOOK_RETRY_SCHEDULE": strings.Trim(fmt.Sprint(retrySchedule), "[]")})
	stacktest.RecordEvents(t, r.DB)
	r.acme = r.Community("acme")
	r.admin = r.acme.Owner.Ctx
	var err error
	r.webhook, err = r.Webhooks.CreateWebhook(r.admin, &webhookv1.CreateWebhookRequest{
		Community: "acme",
		Url:       receiver.URL + "/secret-path",
	})
	require.NoError(t, err)
	return r
}

func (r *rig) answerWith(answer http.HandlerFunc) { r.answer.Store(&answer) }

func (r *rig) answerStatus(status int) {
	r.answerWith(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
}

func (r *rig) post() string { return r.acme.Topic(r.acme.Owner, "A question", rand.Text()) }

func (r *rig) next() received {
	r.t.Helper()
	select {
	case request := <-r.received:
		return request
	case <-time.After(30 * time.Second):
		r.t.Fatal("the receiver got nothing")
		return received{}
	}
}

func (r *rig) update(req *webhookv1.UpdateWebhookRequest) {
	r.t.Helper()
	req.Community, req.Id = "acme", r.webhook.GetId()
	_, err := r.Webhooks.UpdateWebhook(r.admin, req)
	require.NoError(r.t, err)
}

func (r *rig) endpoint() *webhookv1.Webhook {
	r.t.Helper()
	webhook, err := r.Webhooks.GetWebhook(r.admin, &webhookv1.GetWebhookRequest{Community: "acme", Id: r.webhook.GetId()})
	require.NoError(r.t, err)
	return webhook
}

// await returns the deliveries once their statuses and counts of attempts, newest first, read like "failed:3 succeeded:1".
func (r *rig) await(want string) (deliveries []*webhookv1.Delivery) {
	r.t.Helper()
	stacktest.Eventually(r.t, func(c *assert.CollectT) {
		list, err := r.Webhooks.ListDeliveries(r.admin, &webhookv1.ListDeliveriesRequest{Community: "acme", Id: r.webhook.GetId()})
		require.NoError(c, err)
		var got []string
		for _, delivery := range list.GetDeliveries() {
			got = append(got, fmt.Sprintf("%s:%d", delivery.GetStatus(), len(delivery.GetAttempts())))
		}
		deliveries = list.GetDeliveries()
		assert.Equal(c, want, strings.Join(got, " "))
	})
	return deliveries
}
