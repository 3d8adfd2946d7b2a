package gate

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Apply carries out an approved write exactly once. Its outcome, even a failure, is stored in the same transaction,
// so a redelivered event only reports the stored outcome.
func (g *Gate) Apply(ctx context.Context, release *eventsv1.Event) error {
	if release.GetRelease() == nil {
		return fmt.Errorf("%w: it has no draft", events.ErrUnusable)
	}
	id := release.GetSubject().GetId()
	ctx = authz.WithCaller(ctx, authz.Caller{}.In(release.GetCommunityId(), release.GetCommunity()))
	settlement, err := write.Returning(ctx, g.Writer, func(tx *write.Tx) (*eventsv1.Settlement, error) {
		settlement, err := g.settle(ctx, tx, release)
		if err != nil {
			return nil, err
		}
		report := events.New(ctx, eventtype.WriteSettled, &eventsv1.Subject{Id: id})
		report.Step = &eventsv1.Event_Settlement{Settlement: settlement}
		tx.Publish(report)
		return settlement, nil
	})
	if apierr.Is(err, apierr.NotFound) {
		g.Log.InfoContext(ctx, "approved write dropped with its community", "approval_id", id)
		return nil
	}
	if err != nil {
		return err
	}
	g.Log.InfoContext(ctx, "approved write settled", "approval_id", id, "applied", settlement.GetResult() != nil)
	return nil
}

func (g *Gate) settle(ctx context.Context, tx *write.Tx, release *eventsv1.Event) (*eventsv1.Settlement, error) {
	community := release.GetCommunityId()
	id := release.GetSubject().GetId()
	settlement := &eventsv1.Settlement{}
	stored, err := tx.FindSettlement(ctx, community, id)
	if err == nil {
		if err := proto.Unmarshal(stored, settlement); err != nil {
			return nil, fmt.Errorf("decode a settlement: %w", err)
		}
		return settlement, nil
	}
	if !errors.Is(err, pgx.ErrNoRows) {
		return nil, err
	}

	undo, err := tx.Savepoint(ctx)
	if err != nil {
		return nil, err
	}
	result, err := g.publishAsRequester(ctx, tx, release)
	switch {
	case err == nil:
		dropUnerasableText(result, release.GetRelease().GetDraft())
		settlement.Outcome = &eventsv1.Settlement_Result{Result: result}
	case apierr.Is(err, apierr.Internal):
		return nil, err // An internal error is not stored, so the event is retried.
	default:
		settlement.Outcome = &eventsv1.Settlement_Failure{Failure: failureMessage(err)}
		if err := undo(); err != nil {
			return nil, err
		}
	}

	if err := closeReceipt(ctx, tx, release, result); err != nil {
		return nil, err
	}
	stored, err = proto.Marshal(settlement)
	if err != nil {
		return nil, fmt.Errorf("encode a settlement: %w", err)
	}
	return settlement, tx.InsertSettlement(ctx, db.InsertSettlementParams{ApprovalID: id, CommunityID: community, Settlement: stored})
}

// publishAsRequester applies the same rule and runs the same code as a write that was never held.
func (g *Gate) publishAsRequester(ctx context.Context, tx *write.Tx, release *eventsv1.Event) (*draftsv1.Published, error) {
	draft := release.GetRelease().GetDraft()
	rule, err := g.ruleOf(draft)
	if err != nil {
		return nil, err
	}
	requester, err := access.Requester(ctx, tx.Queries, release.GetCause(), release.GetCommunity())
	if err != nil {
		return nil, err
	}
	if err := rule.Check(requester); err != nil {
		return nil, err
	}
	tx.Caller = requester
	tx.Approver = release.GetCause().GetApprovedBy()
	tx.EditedByApprover = release.GetRelease().GetEdited()
	return g.publish(authz.WithCaller(ctx, requester), tx, release.GetSubject().GetId(), draft)
}

// closeReceipt stores the result for retries if the write created a post. Otherwise a retry is a new write.
func closeReceipt(ctx context.Context, tx *write.Tx, release *eventsv1.Event, result *draftsv1.Published) error {
	community := release.GetCommunityId()
	id := release.GetSubject().GetId()
	if result == nil || !createsPost(release.GetRelease().GetDraft()) {
		return tx.DeleteReceipt(ctx, community, id)
	}
	encoded, err := proto.Marshal(result)
	if err != nil {
		return fmt.Errorf("encode a receipt: %w", err)
	}
	return tx.CompleteReceipt(ctx, db.CompleteReceiptParams{CommunityID: community, ID: id, Result: encoded})
}

// dropUnerasableText takes the title and the slug out of a result that is about to be stored, unless
// the write created a post. A deletion finds stored results by that post's id, and so would miss any other.
func dropUnerasableText(result *draftsv1.Published, draft *draftsv1.Draft) {
	if createsPost(draft) {
		return
	}
	result.Title = nil
	result.Slug = nil
	if result.Url != nil {
		result.Url = new(links.WithID(result.GetUrl(), draft.GetTopicId()))
	}
}
