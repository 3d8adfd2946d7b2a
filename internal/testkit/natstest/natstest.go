// Package natstest runs a NATS cluster of three servers inside a test.
package natstest

import (
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/ports"
)

// Cluster runs until its test ends.
type Cluster struct {
	// URL lists every server.
	URL string

	tb      testing.TB
	options map[string]*server.Options
	running map[string]*server.Server
}

// Start returns before the servers have chosen a leader.
func Start(tb testing.TB) *Cluster {
	tb.Helper()
	reserve := func() netip.AddrPort {
		address, err := ports.Reserve(tb.Context())
		require.NoError(tb, err)
		return address
	}
	peers := []netip.AddrPort{reserve(), reserve(), reserve()}
	var routes []*url.URL
	for _, peer := range peers {
		routes = append(routes, &url.URL{Scheme: "nats", Host: peer.String()})
	}
	c := &Cluster{tb: tb, options: map[string]*server.Options{}, running: map[string]*server.Server{}}
	var urls []string
	for i, peer := range peers {
		name, address := strconv.Itoa(i), reserve()
		c.options[name] = &server.Options{
			ServerName: name, Host: "127.0.0.1", Port: int(address.Port()), NoSigs: true, NoLog: true,
			JetStream: true, StoreDir: tb.TempDir(), Routes: routes,
			Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: int(peer.Port())},
		}
		c.start(name)
		tb.Cleanup(func() { c.stop(name) })
		urls = append(urls, "nats://"+address.String())
	}
	c.URL = strings.Join(urls, ",")
	return c
}

// LoseDisk stops the server that leads a stream, and deletes its data.
func (c *Cluster) LoseDisk(streamName string) (restart func()) {
	c.tb.Helper()
	conn, err := nats.Connect(c.URL)
	require.NoError(c.tb, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(c.tb, err)
	stream, err := js.Stream(c.tb.Context(), streamName)
	require.NoError(c.tb, err)
	leader := stream.CachedInfo().Cluster.Leader
	c.stop(leader)
	require.NoError(c.tb, os.RemoveAll(c.options[leader].StoreDir))
	return func() { c.start(leader) }
}

func (c *Cluster) start(name string) {
	started, err := server.NewServer(c.options[name].Clone())
	require.NoError(c.tb, err)
	started.Start()
	c.running[name] = started
}

func (c *Cluster) stop(name string) {
	c.running[name].Shutdown()
	c.running[name].WaitForShutdown()
}
