package rpc

import (
	"encoding/json"
	"strings"
	"sync"

	"google.golang.org/grpc/resolver"

	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/replicas"
)

// replicaList is a resolver of gRPC's. Its own for DNS would not notice a new replica until an old one failed.
type replicaList struct {
	addresses string
	lookup    replicas.Lookup
}

const replicaScheme = "replicas"

func (replicaList) Scheme() string { return replicaScheme }

func (list replicaList) Build(_ resolver.Target, conn resolver.ClientConn, _ resolver.BuildOptions) (resolver.Resolver, error) {
	return watching{replicas.Watch(list.addresses, list.lookup, func(found []replicas.Replica, err error) {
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

type watching struct{ *replicas.Watcher }

func (w watching) ResolveNow(resolver.ResolveNowOptions) { w.Hurry() }

// serviceConfig has calls take turns among the replicas, and a read that loses its replica try another.
// A write may have been made by then, so gRPC repeats one only if it knows that no server saw it.
var serviceConfig = sync.OnceValue(func() string {
	reads := []map[string]string{}
	for name, rule := range authz.Rules() {
		if service, method, _ := strings.Cut(name[1:], "/"); rule.ReadOnly {
			reads = append(reads, map[string]string{"service": service, "method": method})
		}
	}
	names, _ := json.Marshal(reads)
	return `{
		"loadBalancingConfig": [{"round_robin": {}}],
		"methodConfig": [{"name": ` + string(names) + `, "retryPolicy": {
			"maxAttempts": 3, "initialBackoff": "0.02s", "maxBackoff": "0.1s", "backoffMultiplier": 3, "retryableStatusCodes": ["UNAVAILABLE"]
		}}]
	}`
})
