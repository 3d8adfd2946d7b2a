// Package stack runs Hamlet's components: one by itself, or all in one process.
package stack

import (
	"context"
	"log/slog"
	"maps"
	"net"
	"slices"

	"github.com/hamlet/hamlet/gateway"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	"github.com/hamlet/hamlet/internal/platform/settings"
	mcpbridge "github.com/hamlet/hamlet/mcp-bridge"
	"github.com/hamlet/hamlet/services/approvals"
	"github.com/hamlet/hamlet/services/community"
	"github.com/hamlet/hamlet/services/search"
	"github.com/hamlet/hamlet/services/webhook"
)

var definitions = map[component.Name]definition{
	component.Community: define(community.Run, component.Approvals),
	component.Search:    define(search.Run, component.Community),
	component.Approvals: define(approvals.Run, component.Community, component.Search),
	component.Webhook:   define(webhook.Run, component.Community),
	component.MCPBridge: define(mcpbridge.Run, component.Community, component.Search),
	component.Gateway: define(gateway.Run,
		component.Community, component.Search, component.Approvals, component.Webhook, component.MCPBridge),
}

type definition struct {
	// calls lists the components whose addresses this one needs.
	calls       []component.Name
	ownSettings []settings.Setting
	configure   func(settings.Env) (runFunc, error)
}

type runFunc func(context.Context, rpc.Node, net.Listener) error

func define[Config any](run func(context.Context, rpc.Node, Config, net.Listener) error, calls ...component.Name) definition {
	configure := func(env settings.Env) (runFunc, error) {
		config, err := settings.Load[Config](env)
		return func(ctx context.Context, node rpc.Node, listener net.Listener) error {
			return run(ctx, node, config, listener)
		}, err
	}
	return definition{calls: calls, ownSettings: settings.Declared[Config](), configure: configure}
}

// Replica is a component with its settings, ready to run.
type Replica struct {
	Process
	// MinHeapBytes is the least that Go's memory limit should be.
	MinHeapBytes int64

	name component.Name
	node rpc.Node
	run  runFunc
}

// Configure reads a component's settings.
func Configure(name component.Name, env settings.Env) (Replica, error) {
	var missing settings.Error
	for _, callee := range definitions[name].calls {
		if env.Get(callee.AddressVariable()) == "" {
			missing = append(missing, callee.AddressVariable()+" is required")
		}
	}
	process, processErr := settings.Load[Process](env)
	node, nodeErr := settings.Load[rpc.Node](env)
	run, ownErr := definitions[name].configure(env)
	replica := Replica{Process: process, MinHeapBytes: 160 << 20, name: name, node: node, run: run}
	if name == component.Search {
		config, _ := settings.Load[search.Config](env) // Its error is ownErr.
		replica.MinHeapBytes = config.MinHeapBytes()
	}
	return replica, settings.Join(missing, processErr, nodeErr, ownErr)
}

// Settings lists the settings that a component uses.
func Settings(name component.Name) []settings.Setting {
	declared := slices.Concat(settings.Declared[rpc.Node](), settings.Declared[Process](), definitions[name].ownSettings)
	for _, other := range component.All {
		at := slices.IndexFunc(declared, func(s settings.Setting) bool { return s.Name == other.AddressVariable() })
		if slices.Contains(definitions[name].calls, other) {
			declared[at].Required = true
		} else if at >= 0 {
			declared = slices.Delete(declared, at, at+1)
		}
	}
	return declared
}

// Migrations create or upgrade each service's schema.
var Migrations = map[component.Name]func(ctx context.Context, log *slog.Logger, databaseURL string) error{
	component.Community: community.Migrate,
	component.Search:    search.Migrate,
	component.Approvals: approvals.Migrate,
	component.Webhook:   webhook.Migrate,
}

// Migrate runs all of the [Migrations] in one database.
func Migrate(ctx context.Context, log *slog.Logger, databaseURL string) error {
	for _, name := range slices.Sorted(maps.Keys(Migrations)) {
		if err := Migrations[name](ctx, log, databaseURL); err != nil {
			return err
		}
	}
	return nil
}
