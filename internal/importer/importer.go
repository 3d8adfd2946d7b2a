// Package importer sends what any source holds to a community, in batches over REST.
package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// Source is something to import.
type Source interface {
	Describe() Description
	// Read emits each item after those that it refers to, and stops if emit fails.
	Read(progress io.Writer, emit func(Item) error) error
}

// Description is what is known of a source before it is read.
type Description struct {
	// Name is the namespace of its record ids.
	Name string
	// SampleTopics are set if Name is only a guess. If an earlier import has these topics, its name is used instead.
	SampleTopics []*communityv1.ImportedTopic
	// Nouns are what it calls its items, in the plural and in the order in which to report them.
	Nouns []string
	// Size is how many bytes Read will copy to progress, or -1 if that is unknown.
	Size int64
	// Warning, if any, is shown before the import, and Footnote at the end of its report.
	Warning, Footnote string
	// Private is true if its content may not be public, so that publishing it needs consent.
	Private bool
	// Origin is the community that it was exported from, if it was.
	Origin *communityv1.ExportedCommunity
}

// Item is a record, or the problem that kept a part of the source from becoming one.
type Item struct {
	Noun string
	// Label lets a person find it in the source.
	Label   string
	Record  *communityv1.Record
	Problem error
	// Optional is true if no content is missing when it is skipped, as with a draft or an image.
	Optional bool
	// RemovalReason is for a record that removes something. The report leaves it out if there is nothing to remove.
	RemovalReason string
	// Warnings are about a record that is imported all the same.
	Warnings []Warning
}

// Warning is a reason that items can share, and the places in one of them.
type Warning struct {
	Reason string
	Places []string
}

// Destination is a community, which need not exist yet.
type Destination struct {
	Server    Server
	Community string
	// Public is the visibility that it is created with, and consent to publishing a private source.
	Public bool
	// Category, if set, takes every new topic and article, and must exist.
	Category string
	// Overwrite replaces what was edited in Hamlet.
	Overwrite bool
	// DryRun changes nothing.
	DryRun bool
}

// Run imports a source, and returns once it is searchable. If the source is truncated, or an item is missing
// or exposed, it imports the rest and then fails. The report is nil if Run fails before the main pass.
func Run(ctx context.Context, source Source, to Destination, progress io.Writer) (*Report, error) {
	description := source.Describe()
	if description.Warning != "" {
		fmt.Fprintln(progress, "Warning:", description.Warning)
	}
	community, err := to.prepare(ctx, description)
	if err != nil {
		return nil, err
	}
	isAbsent := community.GetId() == "" // A dry run does not create it.
	if !isAbsent {
		if description.Name, err = to.findSource(ctx, description); err != nil {
			return nil, err
		}
	}
	fmt.Fprintf(progress, "Importing the source %s into the %s community %s\n",
		description.Name, community.GetVisibility(), cmp.Or(community.GetUrl(), to.Community))
	s := &sender{to: to, source: description.Name, isAbsent: isAbsent, report: newReport(description), rehome: to.rehomer(description)}
	s.report.isDryRun = to.DryRun
	if file, ok := progress.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		progress = io.Discard
	}
	if linked, ok := source.(LinkedSource); ok {
		if err := s.createNewArticles(ctx, linked); err != nil {
			return nil, err
		}
	}

	bar := progressbar.NewOptions64(description.Size,
		progressbar.OptionSetWriter(progress), progressbar.OptionThrottle(250*time.Millisecond),
		progressbar.OptionSetPredictTime(true), progressbar.OptionSetSpinnerChangeInterval(0))
	readErr, sendErr := s.sendAll(ctx, func(emit func(Item) error) error { return source.Read(bar, emit) }, s.count)
	fmt.Fprintln(progress)
	if sendErr != nil || to.DryRun {
		return s.report, cmp.Or(sendErr, readErr, s.report.failure())
	}
	fmt.Fprintln(progress, "Waiting for search")
	// Wait even after a failure, so that whatever was imported is searchable.
	indexErr := to.awaitIndex(ctx, s.version)
	return s.report, errors.Join(cmp.Or(readErr, s.report.failure()), indexErr)
}

// Digest makes sources' names and records' revisions. Those are stored, so it must never change.
func Digest(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:8])
}
