package main

import (
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/platform/version"
	"github.com/hamlet/hamlet/services/search"
)

func serveCommand() *cobra.Command {
	var parts []string
	for _, part := range settings.Parts {
		parts = append(parts, string(part))
	}
	return &cobra.Command{
		Use:       "serve " + strings.Join(parts, "|"),
		Short:     "Run one part, configured by HAMLET_* environment variables",
		ValidArgs: parts,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(parts, args[0]) {
				return fmt.Errorf("name one part to serve: %s", strings.Join(parts, ", "))
			}
			ctx, part := command.Context(), settings.Part(args[0])
			s, err := settings.ForPart(part, os.Getenv)
			if err != nil {
				return err
			}
			limitMemory(part, s)
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Listen)
			if err != nil {
				return err
			}
			log := jsonLog(s)
			log.InfoContext(ctx, "starting", "part", part, "version", version.String(), "listen", listener.Addr().String())
			return stack.RunPart(ctx, part, s, log, listener)
		},
	}
}

// limitMemory has a part collect its garbage early. Left alone, Go would keep as much again as search's cache or a flood of requests holds.
func limitMemory(part settings.Part, s settings.Settings) {
	limitMB := 160
	if part == settings.Search {
		limitMB = s.SearchCacheMB + 80
	}
	if part == settings.Search && s.EmbeddingModel != search.NoModel {
		limitMB += 200 // for the model, and the vectors' sketches
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(limitMB) << 20)
	}
}
