package rpc

import (
	"encoding/json"
	"sync"

	"google.golang.org/grpc/resolver"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/replicas"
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
	type name struct {
		Service protoreflect.FullName `json:"service"`
		Method  protoreflect.Name     `json:"method"`
	}
	reads := []name{}
	for file := range protoregistry.GlobalFiles.RangeFiles {
		for s := range file.Services().Len() {
			service := file.Services().Get(s)
			for m := range service.Methods().Len() {
				if rule, err := authz.RuleOf(service.Methods().Get(m)); err == nil && rule.ReadOnly {
					reads = append(reads, name{service.FullName(), service.Methods().Get(m).Name()})
				}
			}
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
