package transfer

import (
	"context"
	"errors"
	"strconv"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) Import(ctx context.Context, req *communityv1.ImportRequest) (*communityv1.ImportResponse, error) {
	// Checking comes first, since other writes to the community wait for the transaction.
	outcomes := make([]*communityv1.RecordOutcome, len(req.GetRecords()))
	var valid []*communityv1.Record
	for i, record := range req.GetRecords() {
		if err := input.Check(record); err != nil {
			outcomes[i] = &communityv1.RecordOutcome{Status: string(skipped), Reason: apierr.From(err).Message}
			continue
		}
		valid = append(valid, record)
	}
	return write.Returning(ctx, s.writer, func(tx *write.Tx) (*communityv1.ImportResponse, error) {
		b := newBatch(tx, req.GetSource())
		if err := b.recall(ctx, valid); err != nil {
			return nil, err
		}
		changes := tally{}
		for i, record := range req.GetRecords() {
			if outcomes[i] != nil {
				continue
			}
			outcome, err := b.add(ctx, record)
			reason, refused := errors.AsType[refusal](err)
			if err != nil && !refused {
				return nil, err
			}
			outcomes[i] = &communityv1.RecordOutcome{Status: string(outcome), Reason: string(reason)}
			changes.count(record, outcome)
		}
		if len(changes) == 0 {
			version, err := tx.GetContentVersion(ctx, tx.Caller.CommunityID())
			return &communityv1.ImportResponse{Outcomes: outcomes, ContentVersion: version}, err
		}
		tx.Announce(ctx, "content.imported", &eventsv1.Subject{Id: tx.Caller.CommunityID()}, changes.details(b.source))
		return &communityv1.ImportResponse{Outcomes: outcomes, ContentVersion: tx.Version()}, b.store(ctx)
	})
}

// tally counts a batch's changes under names such as "reply.created".
type tally map[string]int

func (t tally) count(record *communityv1.Record, outcome status) {
	switch outcome {
	case unchanged, skipped:
	case removed:
		t["article.removed"]++
	default:
		message := record.ProtoReflect()
		noun := message.WhichOneof(message.Descriptor().Oneofs().ByName("kind")).Name()
		t[string(noun)+"."+string(outcome)]++
	}
}

func (t tally) details(source string) write.Details {
	details := write.Details{"source": source}
	for change, count := range t {
		details[change] = strconv.Itoa(count)
	}
	return details
}
