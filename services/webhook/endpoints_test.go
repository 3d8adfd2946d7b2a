package webhook_test

import (
	"crypto/rand"
	"encoding/base64"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

func (request received) verifies(t *testing.T, secret string) bool {
	t.Helper()
	verifier, err := standardwebhooks.NewWebhook(secret)
	require.NoError(t, err)
	return verifier.Verify(request.body, request.header) == nil
}

func (r *rig) test() {
	r.t.Helper()
	_, err := r.Webhooks.SendTestEvent(r.admin, &webhookv1.SendTestEventRequest{Community: "acme", Id: r.webhook.GetId()})
	require.NoError(r.t, err)
}

func TestOldSecretAlsoSignsForADay(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	rotated, err := r.Webhooks.RotateSecret(r.admin, &webhookv1.RotateSecretRequest{Community: "acme", Id: r.webhook.GetId()})
	require.NoError(t, err)
	signedBy := func(afterAging string) []bool {
		r.Exec("UPDATE webhook.secrets SET expires_at = expires_at - $1::interval", afterAging)
		r.test()
		request := r.next()
		return []bool{request.verifies(t, r.webhook.GetSecret()), request.verifies(t, rotated.GetSecret())}
	}
	assert.Equal(t, []bool{true, true}, signedBy("23 hours"))
	assert.Equal(t, []bool{false, true}, signedBy("1 hour"))
}

func TestSecretIsShownOnceAndEncryptedAtRest(t *testing.T) {
	t.Parallel()
	r := newRig(t, 0)
	raw, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(r.webhook.GetSecret(), "whsec_"))
	require.NoError(t, err)
	assert.Empty(t, r.endpoint().GetSecret())
	assert.Equal(t, 1,
		r.Count("SELECT count(*) FROM webhook.secrets WHERE position($1::bytea IN sealed) = 0 AND position('whsec_' IN sealed) = 0", raw))

	r.Stop(component.Webhook)
	r.Env["HAMLET_WEBHOOK_ENCRYPTION_KEY"] = rand.Text()
	require.NoError(t, r.Resume(t.Context(), component.Webhook))
	r.test()
	assert.Contains(t, r.await("failed:2")[0].GetAttempts()[0].GetError().GetValue(), "rotate the secret")
	assert.Empty(t, r.received)

	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 2, r.Count("SELECT count(*) FROM community.audit_entries WHERE action IN ('webhook.created', 'webhook.tested')"))
	})
	assert.Zero(t, r.Count("SELECT count(*) FROM community.audit_entries a WHERE a::text ~ 'whsec_|secret-path'"))
	assert.NotRegexp(t, "whsec_|secret-path", r.Log.String())
}

func TestPausedEndpointLosesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.update(&webhookv1.UpdateWebhookRequest{Paused: new(true)})
	r.post()
	r.await("pending:0")
	r.update(&webhookv1.UpdateWebhookRequest{Paused: new(false)})
	r.await("succeeded:1")
}

func TestNameThatLeadsToLoopbackIsRefusedWhenDialled(t *testing.T) {
	t.Parallel()
	r := newRig(t, 0)
	r.Stop(component.Webhook)
	r.Env["HAMLET_WEBHOOK_ALLOW_CIDRS"] = ""
	require.NoError(t, r.Resume(t.Context(), component.Webhook))
	_, err := r.Webhooks.CreateWebhook(r.admin, &webhookv1.CreateWebhookRequest{Community: "acme", Url: r.webhook.GetUrl()})
	stacktest.RequireCode(t, apierr.InvalidRequest, err)

	r.update(&webhookv1.UpdateWebhookRequest{Url: new(strings.Replace(r.webhook.GetUrl(), "127.0.0.1", "localhost", 1))})
	r.test()
	problem := r.await("failed:2")[0].GetAttempts()[0].GetError().GetValue()
	assert.Contains(t, problem, "HAMLET_WEBHOOK_ALLOW_CIDRS")
	assert.NotContains(t, problem, "127.0.0.1")
	assert.Empty(t, r.received)
}

func TestUnknownTypeIsRefusedWithTheChoices(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	_, err := r.Webhooks.CreateWebhook(r.admin, &webhookv1.CreateWebhookRequest{
		Community: "acme",
		Url:       r.webhook.GetUrl(),
		Events:    []string{"Topic.Created", "post.created"},
	})
	violation := stacktest.RequireCode(t, apierr.InvalidRequest, err).Violations[0]
	assert.Equal(t, "events[1]", violation.Path)
	assert.Contains(t, violation.Message, "reply.created")
}

func TestWebhooksAreDeletedWithTheirCommunity(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.post()
	r.await("succeeded:1")
	_, err := r.Communities.DeleteCommunity(r.admin, &communityv1.DeleteCommunityRequest{Community: "acme"})
	require.NoError(t, err)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		for _, table := range []string{"endpoints", "secrets", "deliveries", "attempts", "seen_events", "outbox"} {
			assert.Zero(c, r.Count("SELECT count(*) FROM webhook."+table), table)
		}
	})
}
