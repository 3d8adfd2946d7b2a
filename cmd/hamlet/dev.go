package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/hamlet/hamlet/internal/app/dev"
	"github.com/hamlet/hamlet/internal/platform/settings"
)

func devCommand() *cobra.Command {
	var dir, listen, databaseURL string
	command := &cobra.Command{
		Use:   "dev",
		Short: "Run everything in one process, with a private Postgres and NATS",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			s, err := settings.ForDev(os.Getenv)
			if err != nil {
				return err
			}
			// Only the flag names a database: the environment's may be production's.
			s.Listen, s.DatabaseURL = listen, databaseURL
			return dev.Run(command.Context(), dev.Config{Settings: s, Dir: dir, Out: os.Stdout, Log: os.Stderr})
		},
	}
	command.Flags().StringVar(&dir, "data", dev.DefaultDir, "the `folder` for the database and dev.json")
	command.Flags().StringVar(&listen, "listen", "127.0.0.1:8080", "the `address` to serve on")
	command.Flags().StringVar(&databaseURL, "database-url", "", "use the Postgres at this `URL`, and start none")
	return command
}
