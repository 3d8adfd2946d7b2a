//go:build deploy

package deploy_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

// Its steps share one release, which is slow to start, and each builds on what those before it did.
func TestTheChartsPodsAsProcesses(t *testing.T) {
	t.Parallel()
	spans := startCollector(t)
	r := install(t, "defaults.shutdownDelaySeconds=2", "tracing.endpoint="+spans.URL, "tracing.sampleRatio=1")
	harness.MainWorkflow(t, r.Operator)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	r.Operator.OK("POST "+platform+"/webhooks", object{"url": receiver.URL, "events": []string{"*"}})

	t.Log("a trace crosses HTTP, gRPC and NATS")
	r.checkTraces(spans)
	t.Log("the stream has its replicas")
	r.checkStream()
	t.Log("gRPC clients need a certificate")
	r.checkClients()
	t.Log("alerts and the dashboard read real metrics")
	prometheus := r.checkMonitoring()
	t.Log("logs are JSON without secrets")
	r.checkLogs()
	t.Log("an upgrade under load fails no request")
	r.checkUpgrade()
	t.Log("an outage raises its alert, and makes no other component unready")
	r.checkOutage(prometheus)
}

const platform = "/communities/platform"

func (r *release) checkStream() {
	conn, err := nats.Connect(r.secrets["hamlet/nats-url"], nats.RootCAs(r.natsTLS.CA), nats.ClientCert(r.natsTLS.Cert, r.natsTLS.Key))
	require.NoError(r.t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(r.t, err)
	stream, err := js.Stream(r.t.Context(), "HAMLET")
	require.NoError(r.t, err)
	config := stream.CachedInfo().Config
	assert.Equal(r.t, 3, config.Replicas)

	// The next component to start must restore the replica count.
	config.Replicas = 1
	_, err = js.UpdateStream(r.t.Context(), config)
	require.NoError(r.t, err)
	restarted := r.Replicas[component.Webhook][0]
	restarted.Stop()
	restarted.Start()
	stacktest.Eventually(r.t, func(c *assert.CollectT) {
		info, err := stream.Info(r.t.Context())
		require.NoError(c, err)
		assert.Equal(c, 3, info.Config.Replicas)
	})
}

func (r *release) checkClients() {
	_, agent := r.Operator.NewAgent("platform", "bot")
	ask := func(flags ...string) (string, error) {
		return try(r.t, "", "env", append(append([]string{
			"HAMLET_KEY=" + agent.Key, "go", "run", "./examples/ask",
			"-address", r.Replicas[component.Search][0].Address, "-community", "platform",
		}, flags...), "Why does my pod stay in CrashLoopBackOff after a deploy?")...)
	}
	output, err := ask("-tls", r.folders["hamlet-tls"])
	require.NoError(r.t, err, output)
	assert.Contains(r.t, output, "answered already: true\nPod stays in CrashLoopBackOff")
	output, err = ask()
	require.Error(r.t, err)
	assert.Contains(r.t, output, "Unavailable", "without TLS")

	list := func(flags ...string) error {
		address := r.Replicas[component.Search][0].Address
		_, err := try(r.t, "", "grpcurl", append(flags, "-connect-timeout", "3", "-cacert", r.tls.CA, address, "list")...)
		return err
	}
	require.NoError(r.t, list("-cert", r.tls.Cert, "-key", r.tls.Key))
	require.Error(r.t, list(), "with no certificate")
	require.Error(r.t, list("-cert", r.natsTLS.Cert, "-key", r.natsTLS.Key), "with another authority's")
}

func (r *release) checkLogs() {
	r.Operator.As("").Do("POST /sign-in", object{"email": "operator@example.com", "password": "a wrong password"})
	log := r.Log()
	for line := range strings.Lines(log) {
		require.True(r.t, json.Valid([]byte(line)), line)
	}
	assert.Contains(r.t, log, `"trace_id":"`+traceID+`"`)
	secrets := []string{
		"hmlt_", "whsec_", "a wrong password", r.secrets["hamlet/service-token"], r.secrets["hamlet/webhook-encryption-key"],
	}
	urls := r.secrets["hamlet/database-url"] + r.secrets["hamlet/nats-url"]
	for _, password := range regexp.MustCompile(`://\w+:(\w+)@`).FindAllStringSubmatch(urls, -1) {
		secrets = append(secrets, password[1])
	}
	for _, secret := range secrets {
		//nolint:testifylint // NotContains would print the whole log.
		assert.False(r.t, strings.Contains(log, secret), "the log has %s", secret)
	}
}

func (r *release) checkOutage(prometheus harness.Client) {
	for _, replica := range r.Replicas[component.Search] {
		replica.Kill()
	}
	assert.Equal(r.t, "internal", r.Operator.Do("GET "+platform+"/search?query=pod", nil).Get("error.code").Str)
	r.Operator.OK("GET "+platform+"/topics", nil)
	r.checkAlerts(prometheus)
	for _, replica := range r.Replicas[component.Community] {
		replica.Kill()
	}
	// Search now starts before what it needs.
	r.Replicas[component.Search][0].Start()
	for _, name := range []component.Name{component.Approvals, component.Webhook, component.Gateway, component.MCPBridge} {
		assert.True(r.t, r.Replicas[name][0].Ready(), name)
	}
	r.Replicas[component.Community][1].Start()
	stacktest.Eventually(r.t, func(c *assert.CollectT) {
		assert.Positive(c, r.Operator.Do("GET "+platform+"/search?query=pod", nil).Get("total").Int())
	})
}
