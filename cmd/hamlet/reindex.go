package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hamlet/hamlet/internal/app/dev"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/services/search"
)

const databaseVariable = "HAMLET_DATABASE_URL"

func reindexCommand() *cobra.Command {
	var community, dir string
	command := &cobra.Command{
		Use:   "reindex [--community SLUG]",
		Short: "Make the running search service rebuild its indexes, without downtime",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			s, err := findDatabase(dir)
			if err != nil {
				return err
			}
			slug := strings.ToLower(strings.TrimSpace(community))
			return search.Reindex(command.Context(), jsonLog(s.LogLevel), s.Database.URL, slug, func(done, total int) {
				fmt.Printf("Rebuilt %d of %d indexes\n", done, total)
			})
		},
	}
	command.Flags().StringVar(&community, "community", "", "the community's `slug` (default every community)")
	addDataFlag(command, &dir, databaseVariable)
	return command
}

func findDatabase(dir string) (databaseSettings, error) {
	if settings.FromOS().Get(databaseVariable) != "" {
		return settings.Load[databaseSettings](settings.FromOS())
	}
	file, err := dev.ReadFile(dir)
	if err != nil {
		err = fmt.Errorf("set %s, or start `hamlet dev` and give its folder as --data: %w", databaseVariable, err)
	}
	return databaseSettings{Database: database.Config{URL: file.DatabaseURL}}, err
}
