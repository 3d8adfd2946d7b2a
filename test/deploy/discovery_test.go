//go:build deploy

package deploy_test

import (
	"context"
	"log/slog"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/gateway"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

// A new pod has the same name and port as the one that it replaces, and another address.
func TestAGatewayFollowsReplicasToNewAddresses(t *testing.T) {
	t.Parallel()
	const before, after, token = "127.0.0.1", "127.0.0.2", "the token of this test"
	c := harness.PlanCluster(t, 1)
	env := append(c.PlainEnv(), "HAMLET_SERVICE_TOKEN="+token)
	output, err := harness.Run(t, env, "migrate")
	require.NoError(t, err, output)
	c.Start(func(component.Name) []string { return env })

	var pods atomic.Pointer[[]string]
	pods.Store(&[]string{before})
	byName := func(name component.Name) string { return strings.Replace(c.Addresses(name), before, "service.test", 1) }
	node := rpc.Node{
		Telemetry:    telemetry.LogOnly(slog.New(slog.DiscardHandler)),
		PublicURL:    links.Site(c.Operator.URL),
		ServiceToken: token,
		Addresses:    rpc.Addresses{Community: byName(component.Community), MCPBridge: byName(component.MCPBridge)},
		Resolver:     func(context.Context, string) ([]string, error) { return *pods.Load(), nil },
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ended := make(chan error)
	go func() { ended <- gateway.Run(t.Context(), node, gateway.Config{}, listener) }()
	t.Cleanup(func() { assert.NoError(t, <-ended) })
	works := func(c *assert.CollectT) {
		for path, want := range map[string]string{"/api/v1/communities": "communities", "/llms.txt": "find_answer"} {
			response, err := harness.NewClient(t, "http://"+listener.Addr().String(), "").Get(path)
			require.NoError(c, err)
			assert.Contains(c, response.Body, want)
		}
	}
	stacktest.Eventually(t, works)

	for _, name := range []component.Name{component.Community, component.MCPBridge} {
		replica := c.Replicas[name][0]
		replica.Kill()
		replica.Address = strings.Replace(replica.Address, before, after, 1)
		replica.Configure(env)
		replica.Start()
	}
	pods.Store(&[]string{after})
	stacktest.Eventually(t, works)
}
