package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hamlet/hamlet/internal/importer/export"
)

func exportCommand() *cobra.Command {
	var community, out, dir string
	command := &cobra.Command{
		Use:   "export --community SLUG",
		Short: "Write a community out as JSON Lines, through the API at HAMLET_URL or of `hamlet dev`",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			server, err := findServer(dir)
			if err != nil {
				return err
			}
			if out == "-" {
				_, err := export.Download(command.Context(), server, community, os.Stdout)
				return err
			}
			records, err := export.Save(command.Context(), server, community, out)
			if err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "Exported %d records to %s\n", records, out)
			return nil
		},
	}
	command.Flags().StringVar(&community, "community", "", "the community's `slug`")
	command.Flags().StringVar(&out, "out", "-", "the `file` to write, which appears only once it is whole; - is standard output")
	addDataFlag(command, &dir, "HAMLET_URL")
	cobra.CheckErr(command.MarkFlagRequired("community"))
	return command
}
