package importer

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const (
	batchItems = 1000
	// A request may have 4 MiB, and JSON takes at most six bytes for one.
	batchBytes = 4 << 20 / 6
)

// Check tidies a record, and says why the server would refuse it. Some
// faults, such as a NUL, would otherwise cost the whole batch.
func Check(record *communityv1.Record) error {
	err := input.Tidy(record)
	if err == nil {
		err = input.Validate(record)
	}
	if err != nil {
		return errors.New(apierr.From(err).Message)
	}
	if proto.Size(record) > batchBytes {
		return errors.New("is too large to send")
	}
	return nil
}

type sender struct {
	to      Destination
	source  string
	report  *Report
	version int64 // the community's content version after the last batch
}

// pump sends batches one at a time, since each may refer to the last, and reads the next meanwhile.
func (s *sender) pump(ctx context.Context, read func(emit func(Item) error) error) (readErr, sendErr error) {
	sending, ctx := errgroup.WithContext(ctx)
	sending.SetLimit(1)
	var batch []Item
	var size int
	flush := func() {
		items := batch
		batch, size = nil, 0
		sending.Go(func() error { return s.send(ctx, items) })
	}
	readErr = read(func(item Item) error {
		if topic := item.Record.GetTopic(); topic != nil && s.to.Category != "" {
			topic.Category = s.to.Category
		}
		if item.Problem == nil {
			item.Problem = Check(item.Record)
		}
		if item.Problem != nil {
			item.Record = nil
		}
		itemSize := proto.Size(item.Record)
		if len(batch) == batchItems || size+itemSize > batchBytes {
			flush()
		}
		batch, size = append(batch, item), size+itemSize
		return ctx.Err()
	})
	flush()
	return readErr, sending.Wait()
}

func (s *sender) send(ctx context.Context, items []Item) error {
	request, response := &communityv1.ImportRequest{Source: s.source}, &communityv1.ImportResponse{}
	var sent []Item
	for _, item := range items {
		if item.Problem != nil {
			s.report.count(item, &communityv1.RecordOutcome{Status: "skipped", Reason: item.Problem.Error()})
			continue
		}
		sent, request.Records = append(sent, item), append(request.Records, item.Record)
	}
	if err := s.to.Server.call(ctx, http.MethodPost, s.to.path("/import"), request, response); err != nil {
		return err
	}
	if len(response.GetOutcomes()) != len(sent) {
		return fmt.Errorf("the server answered for %d of %d records", len(response.GetOutcomes()), len(sent))
	}
	for i, outcome := range response.GetOutcomes() {
		s.report.count(sent[i], outcome)
	}
	s.version = response.GetContentVersion()
	return nil
}
