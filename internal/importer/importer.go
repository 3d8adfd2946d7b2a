// Package importer sends what any source holds to a community, in batches over REST.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// Source is something to import.
type Source interface {
	// Name sets its ids apart from those of other sources.
	Name() string
	// Nouns are what it calls its items, in the plural and in the order in which to report them.
	Nouns() []string
	// Size is how many bytes Read will copy to progress.
	Size() int64
	// Read emits each item after those that it refers to, and stops if emit fails.
	Read(progress io.Writer, emit func(Item) error) error
}

// Item is a record, or the problem that kept a part of the source from becoming one.
type Item struct {
	Noun string
	// Label lets a person find it in the source.
	Label   string
	Record  *communityv1.Record
	Problem error
}

// Destination is a community, which need not exist yet.
type Destination struct {
	Server    Server
	Community string
	// Public is the visibility that it is created with.
	Public bool
	// Category, if set, takes every topic, and must exist.
	Category string
}

// Run imports a source, and returns once it is searchable. If the source breaks off,
// what came before is imported. The report is nil only if nothing was sent.
func Run(ctx context.Context, source Source, to Destination, progress io.Writer) (*Report, error) {
	community, err := to.prepare(ctx)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(progress, "Importing the source %s into the %s community %s\n", source.Name(), community.GetVisibility(), community.GetUrl())
	bar := progressbar.NewOptions64(source.Size(),
		progressbar.OptionSetWriter(progress), progressbar.OptionThrottle(250*time.Millisecond), progressbar.OptionSetPredictTime(true))

	s := &sender{to: to, source: source.Name(), report: newReport(source.Nouns())}
	readErr, sendErr := s.pump(ctx, func(emit func(Item) error) error { return source.Read(bar, emit) })
	fmt.Fprintln(progress)
	if sendErr != nil {
		return s.report, fmt.Errorf("the import stopped, and running it again resumes it: %w", sendErr)
	}
	fmt.Fprintln(progress, "Waiting for search")
	return s.report, errors.Join(readErr, to.awaitIndex(ctx, s.version))
}
