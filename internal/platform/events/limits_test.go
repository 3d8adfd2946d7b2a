package events_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/proxytest"
)

func startLimited(t *testing.T, maxConsumers int) (natsURL string) {
	t.Helper()
	limited, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
		JetStreamLimits: server.JSLimitOpts{MaxRequestBatch: 5, MaxAckPending: 100, Duplicates: 2 * time.Minute},
	})
	require.NoError(t, err)
	limited.Start()
	t.Cleanup(limited.WaitForShutdown)
	t.Cleanup(limited.Shutdown)
	require.True(t, limited.ReadyForConnections(time.Minute))
	require.NoError(t, limited.GlobalAccount().UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{"": {
		MaxMemory: -1, MaxStore: 1 << 30, MaxStreams: 1, MaxConsumers: maxConsumers, MaxAckPending: 100, MaxBytesRequired: true,
	}}))
	return limited.ClientURL()
}

func TestEventsFlowWithinAServersLimits(t *testing.T) {
	t.Parallel()
	r := newRigOn(t, startLimited(t, 10))
	titles := r.consume(acceptAll)
	r.commit("within the limits")
	r.expect(titles, "within the limits")
}

func TestAnUnsuitableServerIsRefusedAtStart(t *testing.T) {
	t.Parallel()
	_, err := connect(t, startLimited(t, 5), "token")
	require.ErrorContains(t, err, "its account has max_consumers 5, and Hamlet has 10")

	plain, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true})
	require.NoError(t, err)
	plain.Start()
	t.Cleanup(plain.Shutdown)
	require.True(t, plain.ReadyForConnections(time.Minute))
	_, err = connect(t, plain.ClientURL(), "token")
	require.ErrorContains(t, err, "has no JetStream")

	current := []byte(`"version":"` + server.VERSION)
	old := append([]byte(`"version":"2.9.`), bytes.Repeat([]byte("1"), len(server.VERSION)-len("2.9."))...)
	disguised := proxytest.Start(t, startLimited(t, 10), func() proxytest.Observer {
		return func(_ bool, data []byte) { copy(data, bytes.Replace(data, current, old, 1)) }
	})
	_, err = connect(t, disguised.URL, "token")
	require.ErrorContains(t, err, "2.10 or later is needed")
}
