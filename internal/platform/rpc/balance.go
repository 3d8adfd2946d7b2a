package rpc

import (
	"encoding/json"
	"strings"
	"sync"

	"google.golang.org/grpc/resolver"

	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/replicas"
)

// resolverBuilder is a gRPC resolver builder. gRPC's own DNS resolver would not notice a new replica until an old one failed.
type resolverBuilder struct {
	addresses string
	lookup    replicas.Lookup
}

const replicaScheme = "replicas"

func (resolverBuilder) Scheme() string { return replicaScheme }

func (list resolverBuilder) Build(_ resolver.Target, conn resolver.ClientConn, _ resolver.BuildOptions) (resolver.Resolver, error) {
	return replicaResolver{replicas.Watch(list.addresses, list.lookup, func(found []replicas.Replica, err error) {
		if err != nil {
			conn.ReportError(err)
			return
		}
		var state resolver.State
		for _, replica := range found {
			state.Addresses = append(state.Addresses, resolver.Address{Addr: replica.Address, ServerName: replica.Host})
		}
		_ = conn.UpdateState(state) // It refuses only an empty list.
	})}, nil
}

type replicaResolver struct{ *replicas.Watcher }

func (w replicaResolver) ResolveNow(resolver.ResolveNowOptions) { w.Refresh() }

// serviceConfig balances calls round-robin over the healthy replicas, and retries a read on another if its own is unavailable.
// A write may already have been applied, so gRPC retries one only if it knows that no server received it.
var serviceConfig = sync.OnceValue(func() string {
	reads := []map[string]string{}
	for name, rule := range authz.Rules() {
		if rule.ReadOnly {
			service, method, _ := strings.Cut(name[1:], "/")
			reads = append(reads, map[string]string{"service": service, "method": method})
		}
	}
	names, _ := json.Marshal(reads)
	return `{
		"loadBalancingConfig": [{"round_robin": {}}],
		"healthCheckConfig": {"serviceName": ""},
		"methodConfig": [{"name": ` + string(names) + `, "retryPolicy": {
			"maxAttempts": 3, "initialBackoff": "0.02s", "maxBackoff": "0.1s", "backoffMultiplier": 3,
			"retryableStatusCodes": ["UNAVAILABLE"]
		}}]
	}`
})
