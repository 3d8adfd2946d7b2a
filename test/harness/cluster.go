package harness

import (
	"crypto/rand"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/localnats"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/pgtest"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

// Cluster is each component as `hamlet serve` runs it in production, on a database and a NATS of the test's own.
type Cluster struct {
	// Operator talks to the first gateway, whose URL is the public one.
	Operator    Client
	Replicas    map[component.Name][]*Replica
	DatabaseURL string
	NATS        *localnats.Server

	tb testing.TB
}

// Replica is one process of a component.
type Replica struct {
	*Process
	Address, OpsAddress string

	tb        testing.TB
	component component.Name
	env       []string
}

// PlanCluster chooses the addresses of that many replicas of each component, and starts nothing.
func PlanCluster(tb testing.TB, replicas int) *Cluster {
	tb.Helper()
	return PlanClusterOn(tb, pgtest.Empty(tb), replicas)
}

// PlanClusterOn is [PlanCluster] with a database of the caller's.
func PlanClusterOn(tb testing.TB, databaseURL string, replicas int) *Cluster {
	tb.Helper()
	c := &Cluster{Replicas: map[component.Name][]*Replica{}, DatabaseURL: databaseURL, tb: tb}
	for _, name := range component.All {
		for range replicas {
			replica := &Replica{Address: FreeAddress(tb), OpsAddress: FreeAddress(tb), tb: tb, component: name}
			c.Replicas[name] = append(c.Replicas[name], replica)
		}
	}
	c.Operator = NewClient(tb, "http://"+c.Replicas[component.Gateway][0].Address, "")
	return c
}

// Addresses returns a component's replica addresses, separated by commas.
func (c *Cluster) Addresses(name component.Name) string {
	var addresses []string
	for _, replica := range c.Replicas[name] {
		addresses = append(addresses, replica.Address)
	}
	return strings.Join(addresses, ",")
}

// StartCluster bootstraps an operator in a migrated database, and runs that many replicas of each component.
func StartCluster(tb testing.TB, replicas int, extraEnv ...string) *Cluster {
	tb.Helper()
	c := PlanClusterOn(tb, stacktest.MigratedDatabase(tb), replicas)
	env := append(c.PlainEnv(), extraEnv...)
	c.Bootstrap(env)
	c.Start(func(component.Name) []string { return env })
	return c
}

// PlainEnv starts a NATS, and returns the minimum settings that every component needs.
func (c *Cluster) PlainEnv() []string {
	c.tb.Helper()
	var err error
	c.NATS, err = localnats.Start(c.tb.Context(), c.tb.TempDir())
	require.NoError(c.tb, err)
	c.tb.Cleanup(c.NATS.Stop)
	env := []string{
		"HAMLET_DATABASE_URL=" + c.DatabaseURL, "HAMLET_NATS_URL=" + c.NATS.URL, "HAMLET_PUBLIC_URL=" + c.Operator.URL,
		"HAMLET_SERVICE_TOKEN=" + rand.Text(), "HAMLET_WEBHOOK_ENCRYPTION_KEY=" + rand.Text(),
	}
	for _, name := range component.All {
		env = append(env, name.AddressVariable()+"="+c.Addresses(name))
	}
	return env
}

// Bootstrap makes the operator.
func (c *Cluster) Bootstrap(env []string) {
	c.tb.Helper()
	output, err := Run(c.tb, env, "admin", "bootstrap", "--email", "operator@example.com")
	require.NoError(c.tb, err, output)
	c.Operator.Key = regexp.MustCompile(`hmlt_u_\w+`).FindString(output)
}

// Start runs every replica, each with its component's variables and its own addresses.
func (c *Cluster) Start(envOf func(component.Name) []string) {
	c.tb.Helper()
	for _, name := range component.All {
		for _, replica := range c.Replicas[name] {
			replica.Configure(envOf(name))
			replica.Start()
		}
	}
	// Stop them together: stopped one by one, each would wait for a caller's idle connection to close.
	c.tb.Cleanup(c.Stop)
}

// Stop drains every replica at once.
func (c *Cluster) Stop() {
	var stopping sync.WaitGroup
	for _, replicas := range c.Replicas {
		for _, replica := range replicas {
			stopping.Go(func() { replica.Stop() })
		}
	}
	stopping.Wait()
}

// Configure sets the variables for the next start.
func (r *Replica) Configure(env []string) {
	r.env = append(slices.Clone(env), "HAMLET_LISTEN="+r.Address, "HAMLET_OPS_LISTEN="+r.OpsAddress)
	// These are the heap limits for the chart's default memory limit, and for search's.
	// Outside a container, a process has no cgroup limit to derive them from.
	heapLimit := "GOMEMLIMIT=166MiB"
	if r.component == component.Search {
		heapLimit = "GOMEMLIMIT=333MiB"
	}
	r.env = append(r.env, heapLimit)
}

// Start runs the replica, again if it has been stopped, and returns when it is ready.
func (r *Replica) Start() { r.startWith(nil) }

func (r *Replica) startWith(extraEnv []string) {
	r.tb.Helper()
	r.Process = Start(r.tb, slices.Concat(r.env, extraEnv), "serve", string(r.component))
	r.await(r.tb, r.Ready)
}

// Restart drains the replica and starts it again.
func (r *Replica) Restart(extraEnv ...string) {
	r.tb.Helper()
	r.Stop()
	r.startWith(extraEnv)
}

// Ready reports whether the readiness probe passes.
func (r *Replica) Ready() bool { return r.Ops("/readyz").Status == http.StatusOK }

// Ops reads from the port for probes and metrics. The status is 0 if nothing answers.
func (r *Replica) Ops(path string) Response {
	response, _ := NewClient(r.tb, "http://"+r.OpsAddress, "").Get(path)
	return response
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
