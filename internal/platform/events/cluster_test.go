package events_test

import (
	"context"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/ports"
	"github.com/hamlet/hamlet/internal/platform/events"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// member is one server of a NATS cluster.
type member struct {
	*server.Server
	options server.Options
}

func (m *member) start(t *testing.T) {
	t.Helper()
	var err error
	m.Server, err = server.NewServer(m.options.Clone())
	require.NoError(t, err)
	m.Start()
}

func (m *member) stop() {
	m.Shutdown()
	m.WaitForShutdown()
}

func startCluster(t *testing.T) (members map[string]*member, natsURL string) {
	t.Helper()
	reserve := func() netip.AddrPort {
		address, err := ports.Reserve(t.Context())
		require.NoError(t, err)
		return address
	}
	peers := []netip.AddrPort{reserve(), reserve(), reserve()}
	var routes []*url.URL
	for _, peer := range peers {
		routes = append(routes, &url.URL{Scheme: "nats", Host: peer.String()})
	}
	members = map[string]*member{}
	var urls []string
	for i, peer := range peers {
		address := reserve()
		m := &member{options: server.Options{
			ServerName: strconv.Itoa(i), Host: "127.0.0.1", Port: int(address.Port()), NoSigs: true, NoLog: true,
			JetStream: true, StoreDir: t.TempDir(), Routes: routes,
			Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: int(peer.Port())},
		}}
		m.start(t)
		t.Cleanup(m.stop)
		members[m.Name()] = m
		urls = append(urls, address.String())
	}
	return members, strings.Join(urls, ",")
}

func TestNoEventIsLostWithTheDiskOfAClustersStream(t *testing.T) {
	t.Parallel()
	members, natsURL := startCluster(t)
	r := newRigOn(t, natsURL)
	titles := r.consume(acceptAll)
	for i := range 20 {
		r.commit(strconv.Itoa(i))
	}
	r.expect(titles, "19")
	unread := events.New(t.Context(), "webhook.created", nil)
	require.NoError(t, pgx.BeginFunc(t.Context(), r.pool, func(tx pgx.Tx) error { return events.Add(t.Context(), tx, unread) }))
	r.awaitKept(1)

	stream, err := r.jetStream().Stream(t.Context(), "HAMLET")
	require.NoError(t, err)
	holder := members[stream.CachedInfo().Cluster.Leader]
	holder.stop()
	require.NoError(t, os.RemoveAll(holder.options.StoreDir))
	r.commit("during the outage")
	holder.start(t)

	r.expect(titles, "during the outage")
	audited := make(chan string, 100)
	r.run(r.bus.Consume(events.CommunityAudit, func(_ context.Context, event *eventsv1.Event) error {
		audited <- event.GetId()
		return nil
	}))
	r.expect(audited, unread.GetId())
}
