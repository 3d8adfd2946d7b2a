package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/hamlet/hamlet/internal/app/dev"
	"github.com/hamlet/hamlet/internal/platform/settings"
)

func devCommand() *cobra.Command {
	config := dev.Config{Env: settings.FromOS(), Out: os.Stdout, Log: os.Stderr}
	command := &cobra.Command{
		Use:   "dev",
		Short: "Run everything in one process, with a private Postgres and NATS",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return dev.Run(command.Context(), config)
		},
	}
	command.Flags().StringVar(&config.Dir, "data", dev.DefaultDir, "the `folder` for the database and dev.json")
	command.Flags().StringVar(&config.Listen, "listen", "127.0.0.1:8080", "the `address` to serve on")
	command.Flags().StringVar(&config.DatabaseURL, "database-url", "", "use the Postgres at this `URL`, and start none")
	return command
}
