package main

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/spf13/cobra"

	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/platform/version"
)

func serveCommand() *cobra.Command {
	var names []string
	for _, name := range component.All {
		names = append(names, string(name))
	}
	return &cobra.Command{
		Use:       "serve " + strings.Join(names, "|"),
		Short:     "Run one component, configured by HAMLET_* environment variables",
		ValidArgs: names,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(names, args[0]) {
				return fmt.Errorf("name one component to serve: %s", strings.Join(names, ", "))
			}
			return serve(command.Context(), component.Name(args[0]))
		},
	}
}

func serve(ctx context.Context, name component.Name) error {
	replica, err := stack.Configure(name, settings.FromOS())
	if err != nil {
		return err
	}
	log := jsonLog(replica.LogLevel)
	if _, err := memlimit.Set(heapLimit(replica.MinHeapBytes)...); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", replica.Address())
	if err != nil {
		return err
	}
	log.InfoContext(ctx, "starting", "part", name, "version", version.String(), "listen", listener.Addr().String())
	return replica.Run(ctx, log, listener)
}

// heapLimit follows the container's memory limit, and is the minimum where there is none.
func heapLimit(minimum int64) []memlimit.Option {
	const heapShare = 0.65 // The rest is for the binary, stacks, and allocation between collections.
	return []memlimit.Option{
		memlimit.WithProvider(memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.Limit(uint64(minimum)))),
		memlimit.WithRatio(heapShare),
		memlimit.WithMin(minimum),
	}
}
