// Package transfer implements TransferService: content in bulk.
//
// An import recalls what its batch refers to, works out the new rows in memory,
// and stores them, in a fixed number of round trips.
package transfer

import (
	"context"
	"strconv"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements TransferService.
type Service struct {
	Writer *write.Writer
}

func (s *Service) Import(ctx context.Context, req *communityv1.ImportRequest) (*communityv1.ImportResponse, error) {
	// Validation comes first, since other writes to the community wait for the transaction.
	outcomes := make([]*communityv1.RecordOutcome, len(req.GetRecords()))
	for i, record := range req.GetRecords() {
		if err := input.Validate(record); err != nil {
			outcomes[i] = skipped(apierr.From(err).Message)
		}
	}
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.ImportResponse, error) {
		b := newBatch(tx, req.GetSource())
		if err := b.recall(ctx, req.GetRecords()); err != nil {
			return nil, err
		}
		for i, record := range req.GetRecords() {
			if outcomes[i] == nil {
				outcomes[i] = b.add(record)
			}
		}
		if len(b.newRecords) == 0 {
			version, err := tx.GetContentVersion(ctx, tx.Caller.CommunityID())
			return &communityv1.ImportResponse{Outcomes: outcomes, ContentVersion: version}, err
		}
		tx.Announce(ctx, "content.imported", &eventsv1.Subject{Id: tx.Caller.CommunityID()}, b.details())
		return &communityv1.ImportResponse{Outcomes: outcomes, ContentVersion: tx.Version()}, b.store(ctx)
	})
}

func skipped(reason string) *communityv1.RecordOutcome {
	return &communityv1.RecordOutcome{Status: "skipped", Reason: reason}
}

func (b *batch) details() write.Details {
	return write.Details{
		"source":    b.source,
		"authors":   strconv.Itoa(len(b.newAuthors)),
		"topics":    strconv.Itoa(len(b.newTopics)),
		"replies":   strconv.Itoa(len(b.newPosts) - len(b.newTopics)),
		"solutions": strconv.Itoa(len(b.solved)),
	}
}
