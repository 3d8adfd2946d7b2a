package stack_test

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/ports"
	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := ports.Listen(t.Context())
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// runGatewayAlone runs a gateway whose other components are all down. The test's end waits for its shutdown delay.
func runGatewayAlone(t *testing.T, changes settings.Env) (address string, stop func()) {
	t.Helper()
	env := validWith(changes)
	for _, name := range component.All {
		env[name.AddressVariable()] = freeAddress(t)
	}
	replica, err := stack.Configure(component.Gateway, env)
	require.NoError(t, err)
	listener, err := ports.Listen(t.Context())
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, replica.Run(ctx, slog.New(slog.DiscardHandler), listener)) })
	t.Cleanup(running.Wait)
	return listener.Addr().String(), stop
}

func statusOf(t *testing.T, address, path string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+path, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestTheGatewayIsHealthyByItselfUntilItDrains(t *testing.T) {
	t.Parallel()
	gateway, stop := runGatewayAlone(t, settings.Env{"HAMLET_SHUTDOWN_DELAY": "5s"})
	assert.Equal(t, http.StatusOK, statusOf(t, gateway, "/healthz"))
	stop()
	assert.Equal(t, http.StatusServiceUnavailable, statusOf(t, gateway, "/healthz"))
	assert.Equal(t, http.StatusOK, statusOf(t, gateway, "/openapi.json"), "it serves on")
}

func TestProfilesAreOnlyOnTheOpsPortAndOnlyIfAskedFor(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string]int{"": http.StatusNotFound, "true": http.StatusOK} {
		ops := freeAddress(t)
		h := stacktest.Start(t, settings.Env{"HAMLET_OPS_LISTEN": ops, "HAMLET_PPROF": setting})
		assert.Equal(t, want, statusOf(t, ops, "/debug/pprof/heap"))
		assert.Equal(t, http.StatusOK, statusOf(t, ops, "/metrics"))
		for _, name := range []component.Name{component.Gateway, component.MCPBridge} {
			assert.NotEqual(t, http.StatusOK, statusOf(t, h.Addresses[name], "/debug/pprof/heap"), name)
		}
	}
	assert.Equal(t, []string{"HAMLET_OPS_LISTEN"}, blamed(configureAll(settings.Env{"HAMLET_PPROF": "true"})))
}

func TestAShareOfTracesIsFromZeroToOne(t *testing.T) {
	t.Parallel()
	const name = "OTEL_TRACES_SAMPLER_ARG"
	for _, wrong := range []string{"10%", "10", "-0.1", "NaN"} {
		assert.Equal(t, []string{name}, blamed(configureAll(settings.Env{name: wrong})), wrong)
	}
}
