package webhook_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

func TestContentIsSentWholeAndNotEscapedForHTML(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	longest := strings.Repeat("x<&>y", 65535/5)
	r.acme.Topic(r.acme.Owner, "A question", longest)

	request := r.next()
	require.Less(t, len(request.body), len(longest)+1024)
	assert.Contains(t, string(request.body), `"content":"`+longest+`"`)
	assert.True(t, request.verifies(t, r.webhook.GetSecret()))

	logged, err := r.Webhooks.GetDelivery(r.admin, &webhookv1.GetDeliveryRequest{
		Community: "acme", Id: r.webhook.GetId(), DeliveryId: r.await("succeeded:1")[0].GetId(),
	})
	require.NoError(t, err)
	assert.Equal(t, string(request.body), logged.GetBody())
}
