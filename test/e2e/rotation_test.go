package e2e_test

import (
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestTheServiceTokenRotatesWithoutAFailedCall(t *testing.T) {
	t.Parallel()
	old, next := rand.Text(), rand.Text()
	f := newFixture(t, 1, "HAMLET_SERVICE_TOKEN="+old, "HAMLET_OTHER_SERVICE_TOKEN="+next)
	var held []string
	for _, name := range []component.Name{component.Search, component.Community, component.Approvals} {
		f.Replicas[name][0].Restart("HAMLET_SERVICE_TOKEN="+next, "HAMLET_OTHER_SERVICE_TOKEN="+old)
		// With one replica, its callers need a moment to reconnect. A wrong token would fail them for good.
		stacktest.Eventually(t, func(c *assert.CollectT) {
			assert.True(c, f.Operator.Do("GET "+acme+"/search?query=question", nil).Get("results").Exists())
			assert.True(c, f.Operator.Do("GET "+acme+"/approvals", nil).Get("approvals").Exists())
			reply := f.agent.Do("POST "+acme+"/topics/"+f.topic+"/replies", object{"content": name})
			assert.Equal(c, "approval_required", reply.Get("error.code").Str)
		})
		held = append(held, f.holdReply(string(name)))
	}
	for _, id := range held {
		f.approve(id, "applied")
	}
}
