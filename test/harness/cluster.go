package harness

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/hamlet/hamlet/internal/localnats"
	"github.com/hamlet/hamlet/internal/localpg/pgtest"
	"github.com/hamlet/hamlet/internal/settings"
)

// Cluster is each part as `hamlet serve` runs it in production, on a database and a NATS of the test's own.
type Cluster struct {
	// Operator talks to the first gateway, whose URL is the public one.
	Operator    Client
	Replicas    map[settings.Part][]*Replica
	DatabaseURL string
	NATS        *localnats.Server
}

// Replica is one process of a part.
type Replica struct {
	*Process
	Address string

	tb   testing.TB
	part settings.Part
	env  []string
}

// StartCluster migrates, bootstraps an operator, and runs that many replicas of each part.
func StartCluster(tb testing.TB, replicas int, extraEnv ...string) *Cluster {
	tb.Helper()
	c := &Cluster{Replicas: map[settings.Part][]*Replica{}, DatabaseURL: pgtest.Empty(tb)}
	var err error
	c.NATS, err = localnats.Start(tb.TempDir())
	require.NoError(tb, err)
	tb.Cleanup(c.NATS.Stop)

	env := []string{
		"HAMLET_DATABASE_URL=" + c.DatabaseURL, "HAMLET_NATS_URL=" + c.NATS.URL,
		"HAMLET_SERVICE_TOKEN=" + rand.Text(), "HAMLET_WEBHOOK_ENCRYPTION_KEY=" + rand.Text(),
	}
	for _, part := range settings.Parts {
		var addresses []string
		for range replicas {
			replica := &Replica{Address: freeAddress(tb), tb: tb, part: part}
			c.Replicas[part], addresses = append(c.Replicas[part], replica), append(addresses, replica.Address)
		}
		if !part.ServesGRPC() {
			addresses = addresses[:1]
		}
		env = append(env, part.AddressVariable()+"="+strings.Join(addresses, ","))
	}
	url := "http://" + c.Replicas[settings.Gateway][0].Address
	env = slices.Concat(env, []string{"HAMLET_PUBLIC_URL=" + url}, extraEnv)

	output, err := Run(tb, env, "migrate")
	require.NoError(tb, err, output)
	output, err = Run(tb, env, "admin", "bootstrap", "--email", "operator@example.com")
	require.NoError(tb, err, output)
	c.Operator = NewClient(tb, url, regexp.MustCompile(`hmlt_u_\w+`).FindString(output))

	for _, part := range settings.Parts {
		for _, replica := range c.Replicas[part] {
			replica.env = append(slices.Clone(env), "HAMLET_LISTEN="+replica.Address)
			replica.Start()
		}
	}
	return c
}

// Start runs the replica, again if it has been stopped, and returns when it answers.
func (r *Replica) Start() {
	r.tb.Helper()
	r.Process = Start(r.tb, r.env, "serve", string(r.part))
	r.await(r.tb, r.answers)
}

func (r *Replica) answers() bool {
	ctx := r.tb.Context()
	if !r.part.ServesGRPC() {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", r.Address)
		return err == nil && conn.Close() == nil
	}
	conn, err := grpc.NewClient(r.Address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(r.tb, err)
	defer conn.Close()
	_, err = grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	return err == nil
}

// Log is all that the running replicas have printed.
func (c *Cluster) Log() string {
	var log strings.Builder
	for _, replicas := range c.Replicas {
		for _, replica := range replicas {
			log.WriteString(replica.Output.String())
		}
	}
	return log.String()
}

var portsHandedOut atomic.Int32

// freeAddress stays below the ports that the kernel hands out, so that none is taken while its replica is down.
func freeAddress(tb testing.TB) string {
	tb.Helper()
	const first, count = 20_000, 12_000
	for range count {
		port := first + (os.Getpid()*500+int(portsHandedOut.Add(1)))%count
		if listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			require.NoError(tb, listener.Close())
			return listener.Addr().String()
		}
	}
	tb.Fatal("no port is free")
	return ""
}
