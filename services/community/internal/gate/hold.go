package gate

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// prepareHold runs the write and rolls it back. An invalid write therefore fails now with its own error code,
// and a write that would change nothing needs no approval.
func (g *Gate) prepareHold(ctx context.Context, tx *write.Tx, s *submission) (attempt, error) {
	receipt := s.receipt(cmp.Or(s.inFlightID, events.NewID()))
	receipt.Held = true
	undo, err := tx.Savepoint(ctx)
	if err != nil {
		return attempt{}, err
	}
	published, err := g.publish(ctx, tx, receipt.ID, s.draft)
	if err != nil {
		return attempt{}, err
	}
	changed := tx.HasChanged()
	if err := undo(); err != nil {
		return attempt{}, err
	}
	if !changed {
		return attempt{outcome: Outcome{Published: published}}, tx.Unchanged()
	}
	hold := &approvalsv1.HoldWriteRequest{
		Id:            receipt.ID,
		CommunityId:   receipt.CommunityID,
		CommunitySlug: tx.Caller.CommunitySlug(),
		Cause:         events.CauseOf(ctx),
		Draft:         s.draft,
		Title:         s.draft.GetTitle(),
		Category:      s.draft.GetCategory(),
		HasSecrets:    s.hasSecrets,
	}
	if s.draft.TopicId != nil {
		thread, err := access.Topic(ctx, tx.Queries, s.draft.GetTopicId())
		if err != nil {
			return attempt{}, err
		}
		hold.Title = thread.Topic.Title
		hold.Category, _ = tx.Caller.CategorySlug(thread.Topic.CategoryID)
	}
	hold.Restricted = tx.Caller.IsRestricted(hold.GetCategory())
	tx.KeepUnrecorded()
	return attempt{hold: hold}, tx.PutReceipt(ctx, receipt)
}

// hold sends the write to approvals. It always returns an error, which on success is `approval_required`.
func (g *Gate) hold(ctx context.Context, held *approvalsv1.HoldWriteRequest) error {
	_, err := g.Approvals.HoldWrite(ctx, held)
	g.eraseLateCopy(ctx, held)
	switch {
	case err == nil:
		return g.approvalRequired(ctx, held.GetId(), held.GetHasSecrets())
	case apierr.Is(err, apierr.Internal), errors.Is(apierr.From(err), apierr.Overloaded):
		return err // The receipt stays, since this call or an equal one may have got through.
	default:
		if deleteErr := db.New(g.Writer.Pool).DeleteReceipt(ctx, held.GetCommunityId(), held.GetId()); deleteErr != nil {
			return deleteErr
		}
		return err
	}
}

// eraseLateCopy erases a quoted topic or reply again if it was deleted while this write was in flight to approvals.
func (g *Gate) eraseLateCopy(ctx context.Context, held *approvalsv1.HoldWriteRequest) {
	quoted := erasure.QuotedBy(&eventsv1.Subject{TopicId: held.GetDraft().GetTopicId(), PostId: held.GetDraft().GetPostId()})
	if len(quoted) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err := db.New(g.Writer.Pool).EraseAgain(ctx, held.GetCommunityId(), quoted); err != nil {
		g.Log.WarnContext(ctx, "a held write may quote deleted text", "approval_id", held.GetId(), "error", err)
	}
}

// checkHeldWrite handles a retry of a held write. It returns the error to answer with, or nil if the submission should go ahead.
func (g *Gate) checkHeldWrite(ctx context.Context, s *submission, earlier *db.Receipt) error {
	const (
		rejectionTTL = 24 * time.Hour
		maxHoldDelay = 15 * time.Second
	)
	approval, err := g.Approvals.GetHeldWrite(ctx, &approvalsv1.GetHeldWriteRequest{RequesterId: earlier.ActorID, Id: earlier.ID})
	if err != nil && !apierr.Is(err, apierr.NotFound) {
		return err
	}
	inFlight := err != nil && time.Since(earlier.CreatedAt) < maxHoldDelay
	waiting := approval.GetStatus() == "pending" || approval.GetStatus() == "approved"
	rejected := approval.GetStatus() == "rejected" && createsPost(s.draft) &&
		time.Since(approval.GetDecidedAt().AsTime()) < rejectionTTL
	switch {
	case !inFlight && !waiting && !rejected:
		s.ignoredID = earlier.ID
		s.inFlightID = ""
		return nil
	case !s.equals(earlier):
		return errKeyReused
	case inFlight:
		s.ignoredID = earlier.ID
		s.inFlightID = earlier.ID
		return nil
	case rejected:
		return apierr.New(apierr.Forbidden, "A person rejected this write, so do not send it again. "+
			"The reason: %s", approval.GetReason().GetValue())
	default:
		return g.approvalRequired(ctx, earlier.ID, s.hasSecrets)
	}
}

func (g *Gate) approvalRequired(ctx context.Context, id string, hasSecrets bool) error {
	g.Log.InfoContext(ctx, "write held", "approval_id", id)
	caller := authz.CallerFrom(ctx)
	pageURL := g.Site.Approval(caller.CommunitySlug(), id)
	statusURL := g.Site.ApprovalStatus(caller.CommunitySlug(), id)
	advice := "With the same key, " + statusURL + " tells you the decision."
	if caller.IsAgent() {
		advice = "check_answer takes that id, and tells you the decision."
	}
	if hasSecrets {
		advice = "It seems to have a password or a key, which the approver can mask. Leave those out of what you post. " + advice
	}
	if caller.IsPersonalAgent() && caller.GetCommunity().GetPersonalAgents() == "self_approved" {
		advice += " Your user can approve it at " + pageURL
	}
	err := apierr.New(apierr.ApprovalRequired,
		"The write was accepted, and waits for a person as approval %s. Do not retry it. %s", id, advice)
	err.Details = map[string]string{"approval_id": id, "status_url": statusURL}
	return err
}
