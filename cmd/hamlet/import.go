package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hamlet/hamlet/internal/app/dev"
	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/discourse"
	"github.com/hamlet/hamlet/internal/importer/export"
	"github.com/hamlet/hamlet/internal/importer/markdown"
	"github.com/hamlet/hamlet/internal/importer/stackexchange"
	"github.com/hamlet/hamlet/internal/importer/teams"
)

func importCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "import",
		Short: "Bring content into a community, through the API at HAMLET_URL or of `hamlet dev`",
		// Without Args and RunE, cobra would print help and exit 0 for an unknown kind of source.
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(stackExchangeCommand(), markdownCommand(), discourseCommand(), teamsCommand(), restoreCommand())
	return command
}

func stackExchangeCommand() *cobra.Command {
	var to importer.Destination
	var options stackexchange.Options
	open := func(_ context.Context, path string) (importer.Source, error) {
		return stackexchange.Open(path, options)
	}
	command := sourceCommand("stackexchange PATH", "Import a Stack Exchange data dump", &to, open)
	command.Flags().StringVar(&to.Category, "category", "", "the `slug` of the category for new topics (default general)")
	command.Flags().StringVar(&options.Source, "source", "",
		"a `name` that the dumps of one site share (default: found from the first questions)")
	command.Flags().StringVar(&options.Site, "site", "", "the `address` of the dump's site, for links back to it")
	command.Flags().StringVar(&options.License, "license", stackexchange.DefaultLicense, "the `licence` of questions that state none")
	return command
}

func markdownCommand() *cobra.Command {
	var to importer.Destination
	var options markdown.Options
	open := func(ctx context.Context, dir string) (importer.Source, error) {
		return markdown.Open(ctx, dir, options)
	}
	command := sourceCommand("markdown DIR", "Import a folder of markdown files as articles", &to, open)
	command.Flags().StringVar(&to.Category, "category", "", "the `slug` of the category for new articles (default none)")
	command.Flags().StringVar(&options.Source, "source", "",
		"a `name` that all copies of the folder share (default: derived from its git remote, else its path)")
	command.Flags().BoolVar(&options.Prune, "prune", false, "delete this source's articles whose files are gone")
	return command
}

func discourseCommand() *cobra.Command {
	options := discourse.Options{Key: os.Getenv("DISCOURSE_API_KEY"), Username: os.Getenv("DISCOURSE_API_USERNAME")}
	open := func(ctx context.Context, address string) (importer.Source, error) {
		return discourse.Open(ctx, address, options)
	}
	const short = "Import a Discourse site, with DISCOURSE_API_KEY and DISCOURSE_API_USERNAME if they are set"
	command := sourceCommand("discourse URL", short, &importer.Destination{}, open)
	command.Flags().StringVar(
		&options.Source, "source", "", "a `name` that stays the same if the site moves (default: derived from its address)",
	)
	return command
}

func teamsCommand() *cobra.Command {
	var to importer.Destination
	var source string
	open := func(_ context.Context, path string) (importer.Source, error) {
		return teams.Open(path, source) // It stays open until the command exits.
	}
	command := sourceCommand("teams ZIP_OR_FOLDER", "Import an export of Stack Overflow for Teams", &to, open)
	command.Flags().StringVar(&to.Category, "category", "", "the `slug` of the category for new topics and articles")
	command.Flags().StringVar(&source, "source", "", "a `name` that the exports of one team share (default: derived from its first post)")
	return command
}

func restoreCommand() *cobra.Command {
	open := func(_ context.Context, path string) (importer.Source, error) {
		if path == "-" {
			return export.Open(os.Stdin)
		}
		file, err := os.Open(path) // It stays open until the command exits.
		if err != nil {
			return nil, err
		}
		return export.Open(file)
	}
	return sourceCommand("hamlet FILE", "Restore a community's export; the FILE - is standard input", &importer.Destination{}, open)
}

// importGCPercent keeps an import of 100,000 posts under 100 MB. A limit in bytes would make the collector thrash on a larger one.
const importGCPercent = 35

func sourceCommand(
	use, short string, to *importer.Destination, open func(context.Context, string) (importer.Source, error),
) *cobra.Command {
	var dir string
	command := &cobra.Command{
		Use:   use + " --community SLUG",
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(importGCPercent)
			}
			source, err := open(command.Context(), args[0])
			if err != nil {
				return err
			}
			if to.Server, err = findServer(dir); err != nil {
				return err
			}
			report, err := importer.Run(command.Context(), source, *to, os.Stderr)
			if report != nil {
				fmt.Print(report)
			}
			return err
		},
	}
	command.Flags().StringVar(&to.Community, "community", "", "the community's `slug`; it is created if it is missing")
	command.Flags().BoolVar(&to.Public, "public", false,
		"create the community as public, or agree to publish a private source in one that is")
	command.Flags().BoolVar(&to.Overwrite, "overwrite", false, "replace what was edited in Hamlet, which is otherwise kept and reported")
	command.Flags().BoolVar(&to.DryRun, "dry-run", false, "report what would happen, and change nothing")
	addDataFlag(command, &dir, "HAMLET_URL")
	cobra.CheckErr(command.MarkFlagRequired("community"))
	return command
}

func addDataFlag(command *cobra.Command, dir *string, variable string) {
	command.Flags().StringVar(dir, "data", dev.DefaultDir, "the `folder` with dev.json, which is read if "+variable+" is not set")
}

// findServer never pairs dev.json's key with another server's URL.
func findServer(dir string) (importer.Server, error) {
	server := importer.Server{URL: strings.TrimSpace(os.Getenv("HAMLET_URL")), Key: strings.TrimSpace(os.Getenv("HAMLET_KEY"))}
	if server.URL == "" {
		file, err := dev.ReadFile(dir)
		if err != nil {
			return server, fmt.Errorf("set HAMLET_URL and HAMLET_KEY, or start `hamlet dev` and give its folder as --data: %w", err)
		}
		return importer.Server{URL: file.URL, Key: cmp.Or(server.Key, file.UserKey)}, nil
	}
	if u, err := url.Parse(server.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return server, errors.New("HAMLET_URL must be an http or https URL, such as https://hamlet.example.com")
	}
	if server.Key == "" {
		return server, errors.New("HAMLET_URL is set, so HAMLET_KEY must be too: an admin's key with the scope api")
	}
	return server, nil
}
