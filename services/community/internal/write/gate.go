package write

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/events"
	"github.com/hamlet/hamlet/internal/links"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// The actions of a draft.
const (
	CreateTopic  = "create_topic"
	CreateReply  = "create_reply"
	MarkSolution = "mark_solution"
)

var methodOfAction = map[string]string{
	CreateTopic:  communityv1.ThreadService_CreateTopic_FullMethodName,
	CreateReply:  communityv1.ThreadService_CreateReply_FullMethodName,
	MarkSolution: communityv1.ThreadService_MarkSolution_FullMethodName,
}

// Publisher checks a draft against things as they are now, and carries it out. A post that it creates takes the id.
type Publisher func(ctx context.Context, tx *Tx, id string, draft *draftsv1.Draft) (*draftsv1.Published, error)

// Gate stands before the writes that may need a person's approval.
type Gate struct {
	Log       *slog.Logger
	Writer    *Writer
	Site      links.Site
	Approvals approvalsv1.HoldServiceClient
	Publish   Publisher
}

// Outcome is a draft that is published, by this call or by an earlier one.
type Outcome struct {
	*draftsv1.Published
	Replayed bool
}

// attempt is where one transaction leaves a submission. One of its fields is set.
type attempt struct {
	outcome Outcome
	hold    *approvalsv1.HoldWriteRequest // It must wait for a person.
	earlier *db.Receipt                   // It repeats a held write, of which approvals knows more.
}

// Submit publishes a draft once, however often it is sent, or hands it to
// approvals and fails with `approval_required`. No transaction spans a call to approvals.
func (g *Gate) Submit(ctx context.Context, draft *draftsv1.Draft, idempotencyKey string) (Outcome, error) {
	s, err := newSubmission(authz.CallerFrom(ctx), draft, idempotencyKey)
	if err != nil {
		return Outcome{}, err
	}
	for {
		step, err := g.attempt(ctx, s)
		switch {
		case err != nil:
			return Outcome{}, err
		case step.hold != nil:
			if _, err := g.Approvals.HoldWrite(ctx, step.hold); err != nil {
				return Outcome{}, err
			}
			return Outcome{}, g.approvalRequired(ctx, step.hold.GetId())
		case step.earlier != nil:
			if err := g.followUp(ctx, s, step.earlier); err != nil {
				return Outcome{}, err
			}
		default:
			return step.outcome, nil
		}
	}
}

func (g *Gate) attempt(ctx context.Context, s *submission) (step attempt, err error) {
	tx, err := g.Writer.begin(ctx)
	if err != nil {
		return step, err
	}
	defer tx.rollback(ctx)

	earlier, err := s.findEarlier(ctx, tx)
	switch {
	case err != nil:
		return step, err
	case earlier == nil && s.rule.Holds(tx.Caller):
		step, err = g.rehearse(ctx, tx, s)
	case earlier == nil:
		step.outcome.Published, err = g.publishNow(ctx, tx, s)
	case earlier.Result == nil:
		return attempt{earlier: earlier}, nil
	default:
		step.outcome, err = s.replay(earlier)
		return step, err
	}
	if err != nil {
		return step, err
	}
	return step, g.Writer.commit(ctx, tx)
}

func (g *Gate) publishNow(ctx context.Context, tx *Tx, s *submission) (*draftsv1.Published, error) {
	receipt := s.receipt(events.NewID())
	published, err := g.Publish(ctx, tx, receipt.ID, s.draft)
	if err != nil || !makesPost(s.draft) {
		return published, err
	}
	if receipt.Result, err = proto.Marshal(published); err != nil {
		return nil, err
	}
	return published, tx.PutReceipt(ctx, receipt)
}

// rehearse carries the write out and undoes it, so that a bad call fails now, with its
// own code, and no person is asked about one that would change nothing.
func (g *Gate) rehearse(ctx context.Context, tx *Tx, s *submission) (attempt, error) {
	receipt := s.receipt(cmp.Or(s.unqueuedID, events.NewID()))
	receipt.Held = true
	undo, err := tx.savepoint(ctx)
	if err != nil {
		return attempt{}, err
	}
	published, err := g.Publish(ctx, tx, receipt.ID, s.draft)
	if err != nil {
		return attempt{}, err
	}
	effects := tx.records
	if err := undo(); err != nil {
		return attempt{}, err
	}
	if len(effects) == len(tx.records) {
		return attempt{outcome: Outcome{Published: published}}, nil
	}
	hold := &approvalsv1.HoldWriteRequest{
		Id: receipt.ID, CommunityId: receipt.CommunityID, CommunitySlug: tx.Caller.CommunitySlug(),
		Cause: events.CauseOf(ctx), Draft: s.draft, Title: effects[len(effects)-1].event.GetSubject().GetTitle(),
	}
	return attempt{hold: hold}, tx.PutReceipt(ctx, receipt)
}

// followUp answers a repeat by what became of the held write, or lets the submission go on as a new one.
func (g *Gate) followUp(ctx context.Context, s *submission, earlier *db.Receipt) error {
	const rejectionStands = 24 * time.Hour
	approval, err := g.Approvals.GetHeldWrite(ctx, &approvalsv1.GetHeldWriteRequest{CommunityId: earlier.CommunityID, Id: earlier.ID})
	if err != nil && !apierr.Is(err, apierr.NotFound) {
		return err
	}
	waiting := approval.GetStatus() == "pending" || approval.GetStatus() == "approved"
	rejected := approval.GetStatus() == "rejected" && makesPost(s.draft) && time.Since(approval.GetDecidedAt().AsTime()) < rejectionStands
	switch {
	case !waiting && !rejected:
		s.passOver(earlier, approval != nil)
		return nil
	case !s.equals(earlier):
		return errKeyReused
	case rejected:
		return apierr.New(apierr.Forbidden, "A moderator rejected this write, so do not send it again. The reason: %s", approval.GetReason().GetValue())
	default:
		return g.approvalRequired(ctx, earlier.ID)
	}
}

func (g *Gate) approvalRequired(ctx context.Context, id string) error {
	statusURL := g.Site.ApprovalStatus(authz.CallerFrom(ctx).CommunitySlug(), id)
	err := apierr.New(apierr.ApprovalRequired,
		"The write was accepted, and waits for a person as approval %s. Do not retry it. With the same key, %s tells you the decision.", id, statusURL)
	err.Details = map[string]string{"approval_id": id, "status_url": statusURL}
	return err
}
