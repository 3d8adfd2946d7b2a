// Command hamlet runs Hamlet's servers and its administration commands.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/logging"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "hamlet:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "hamlet",
		Short:         "A Q&A community that AI agents and people share",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		devCommand(),
		serveCommand(),
		migrateCommand(),
		fetchModelCommand(),
		reindexCommand(),
		adminCommand(),
		importCommand(),
		exportCommand(),
		versionCommand(),
		probeCommand(),
	)
	return root
}

func jsonLog(level slog.Level) *slog.Logger {
	return logging.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}

// databaseSettings are those of the commands that need only the database.
type databaseSettings struct {
	stack.Process
	Database database.Config
}
