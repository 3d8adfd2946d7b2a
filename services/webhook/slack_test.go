package webhook_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

func TestSlackFormatPingsNobody(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.update(&webhookv1.UpdateWebhookRequest{Format: new("slack")})
	r.acme.Topic(r.acme.Owner, "<!channel> @here & <https://example.com|this>", "Why?")

	request := r.next()
	assert.True(t, request.verifies(t, r.webhook.GetSecret()))
	var message struct{ Text string }
	require.NoError(t, json.Unmarshal(request.body, &message))
	assert.Equal(t, "*New question* in acme, by Owner\n<"+r.URL+"/c/acme/t/channel-athere-and-https-example-com-this|"+
		"&lt;!channel&gt; @\u200bhere &amp; &lt;https://example.com|this&gt;>", message.Text)
}
