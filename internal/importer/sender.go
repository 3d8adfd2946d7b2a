package importer

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const (
	batchItems = 1000
	// JSON takes at most six bytes for one, so a batch stays under 4 MiB. A larger image is sent alone.
	batchBytes    = 4 << 20 / 6
	maxImageBytes = 10 << 20
)

// Check tidies a record, and says why the server would refuse it. Without it, one record
// that is too large or has invalid UTF-8 would fail its whole batch.
func Check(record *communityv1.Record) error {
	if err := input.Check(record); err != nil {
		return errors.New(apierr.From(err).Message)
	}
	if image := len(record.GetAttachment().GetData()); image > maxImageBytes || proto.Size(record)-image > batchBytes {
		return errors.New("is too large to send")
	}
	return nil
}

type sender struct {
	to      Destination
	source  string
	report  *Report
	version int64 // the community's content version after the last batch
	// isAbsent is true in a dry run for a community that does not exist.
	isAbsent bool
	// precreated are the ids of the articles that this run created ahead of its main pass.
	precreated map[string]bool
	// rehome points the addresses in a record at the destination.
	rehome func(*communityv1.Record)
}

// outcomeFunc receives each item's outcome.
type outcomeFunc func(Item, *communityv1.RecordOutcome)

func (s *sender) count(item Item, outcome *communityv1.RecordOutcome) {
	if item.Record.GetArticle() != nil && s.precreated[item.Record.GetId()] && outcome.GetStatus() != "skipped" {
		outcome.Status = "created"
	}
	s.report.count(item, outcome)
}

// sendAll sends batches one at a time, since each may refer to the last, and reads the next meanwhile.
func (s *sender) sendAll(ctx context.Context, read func(emit func(Item) error) error, onOutcome outcomeFunc) (readErr, sendErr error) {
	sending, ctx := errgroup.WithContext(ctx)
	sending.SetLimit(1)
	var batch []Item
	var size int
	flush := func() {
		items := batch
		batch = nil
		size = 0
		sending.Go(func() error { return s.send(ctx, items, onOutcome) })
	}
	readErr = read(func(item Item) error {
		s.to.categorise(item.Record)
		s.rehome(item.Record)
		if item.Problem == nil {
			item.Problem = Check(item.Record)
		}
		if item.Problem != nil {
			item.Record = nil
		}
		itemSize := proto.Size(item.Record)
		if len(batch) == batchItems || size > 0 && size+itemSize > batchBytes {
			flush()
		}
		batch = append(batch, item)
		size += itemSize
		return ctx.Err()
	})
	flush()
	if err := sending.Wait(); err != nil {
		return readErr, fmt.Errorf("the import stopped, and running it again resumes it: %w", err)
	}
	return readErr, nil
}

func (s *sender) send(ctx context.Context, items []Item, onOutcome outcomeFunc) error {
	request := &communityv1.ImportRequest{Source: s.source, Overwrite: s.to.Overwrite, DryRun: s.to.DryRun}
	var sent []Item
	for _, item := range items {
		if item.Problem != nil {
			onOutcome(item, &communityv1.RecordOutcome{Status: "skipped", Reason: item.Problem.Error(), Missing: true})
			continue
		}
		if s.isAbsent {
			if item.RemovalReason == "" {
				onOutcome(item, &communityv1.RecordOutcome{Status: "created"})
			}
			continue
		}
		sent = append(sent, item)
		request.Records = append(request.Records, item.Record)
	}
	if s.isAbsent {
		return nil
	}
	response := &communityv1.ImportResponse{}
	if err := s.to.Server.call(ctx, http.MethodPost, s.to.path("/import"), request, response); err != nil {
		return err
	}
	if len(response.GetOutcomes()) != len(sent) {
		return fmt.Errorf("the server answered for %d of %d records", len(response.GetOutcomes()), len(sent))
	}
	for i, outcome := range response.GetOutcomes() {
		onOutcome(sent[i], outcome)
	}
	s.version = response.GetContentVersion()
	return nil
}
