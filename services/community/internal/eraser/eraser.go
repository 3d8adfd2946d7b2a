// Package eraser erases the remaining copies of deleted posts and articles. A deletion only blanks the row.
// The eraser removes this service's other copies, and publishes an event that tells the other services to remove theirs.
package eraser

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Eraser finds its work in the table of withdrawals. Any number of replicas may run one.
type Eraser struct {
	Writer *write.Writer
}

// Run returns when nothing is left to erase. A failure in one community does not block the others.
func (e *Eraser) Run(ctx context.Context) error {
	for {
		communities, err := db.New(e.Writer.Pool).ListCommunitiesToErase(ctx)
		if err != nil || len(communities) == 0 {
			return err
		}
		var failures []error
		for _, community := range communities {
			caller := authz.Caller{}.In(community.ID, community.Slug)
			failures = append(failures, e.eraseBatch(authz.WithCaller(ctx, caller)))
		}
		if err := errors.Join(failures...); err != nil {
			return err
		}
	}
}

func (e *Eraser) eraseBatch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	return e.Writer.Do(ctx, func(tx *write.Tx) error {
		community := tx.Caller.CommunityID()
		ids, err := tx.ClaimErasures(ctx, community)
		if err != nil {
			return err
		}
		if len(ids) == 0 {
			return tx.Unchanged()
		}
		if err := tx.EraseSlugs(ctx, community, ids); err != nil {
			return err
		}
		if err := eraseReceipts(ctx, tx, ids); err != nil {
			return err
		}
		if err := eraseSettlements(ctx, tx, ids); err != nil {
			return err
		}
		tx.Publish(events.NewErasure(ctx, community, &eventsv1.Erasure{ContentIds: ids}))
		return nil
	})
}

// eraseReceipts keeps each receipt, so that a late retry does not write the post again.
func eraseReceipts(ctx context.Context, tx *write.Tx, ids []string) error {
	community := tx.Caller.CommunityID()
	receipts, err := tx.ListReceiptResults(ctx, community, ids)
	if err != nil {
		return err
	}
	for _, receipt := range receipts {
		result := &draftsv1.Published{}
		if err := proto.Unmarshal(receipt.Result, result); err != nil {
			return fmt.Errorf("decode a receipt: %w", err)
		}
		erasure.FromResult(result)
		encoded, err := proto.Marshal(result)
		if err != nil {
			return fmt.Errorf("encode a receipt: %w", err)
		}
		err = tx.ReplaceReceiptResult(ctx, db.ReplaceReceiptResultParams{CommunityID: community, ID: receipt.ID, Result: encoded})
		if err != nil {
			return err
		}
	}
	return nil
}

func eraseSettlements(ctx context.Context, tx *write.Tx, ids []string) error {
	community := tx.Caller.CommunityID()
	rows, err := tx.ListSettlements(ctx, community, ids)
	if err != nil {
		return err
	}
	for _, row := range rows {
		settlement := &eventsv1.Settlement{}
		if err := proto.Unmarshal(row.Settlement, settlement); err != nil {
			return fmt.Errorf("decode a settlement: %w", err)
		}
		erasure.FromResult(settlement.GetResult())
		encoded, err := proto.Marshal(settlement)
		if err != nil {
			return fmt.Errorf("encode a settlement: %w", err)
		}
		err = tx.ReplaceSettlement(ctx, db.ReplaceSettlementParams{CommunityID: community, ApprovalID: row.ApprovalID, Settlement: encoded})
		if err != nil {
			return err
		}
	}
	return nil
}
