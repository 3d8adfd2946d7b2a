package main

import (
	"github.com/spf13/cobra"

	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/settings"
)

func migrateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "migrate",
		Short: "Create or upgrade the schemas in HAMLET_DATABASE_URL",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			s, err := settings.Load[databaseSettings](settings.FromOS())
			if err != nil {
				return err
			}
			return stack.Migrate(command.Context(), jsonLog(s.LogLevel), s.Database.URL)
		},
	}
}
