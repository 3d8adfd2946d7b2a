package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/settings"
)

func migrateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "migrate [SERVICE...]",
		Short: "Create or upgrade the schemas of these services, or of all, in HAMLET_DATABASE_URL",
		RunE: func(command *cobra.Command, services []string) error {
			for _, name := range services {
				if stack.Migrations[component.Name(name)] == nil {
					return fmt.Errorf("%q is not one of the services %v", name, slices.Sorted(maps.Keys(stack.Migrations)))
				}
			}
			s, err := settings.Load[databaseSettings](settings.FromOS())
			if err != nil {
				return err
			}
			ctx, log := command.Context(), jsonLog(s.LogLevel)
			if len(services) == 0 {
				return stack.Migrate(ctx, log, s.Database.URL)
			}
			for _, name := range services {
				if err := stack.Migrations[component.Name(name)](ctx, log, s.Database.URL); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
