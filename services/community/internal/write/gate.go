package write

import (
	"context"
	"log/slog"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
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

var networkMethodOfAction = map[string]string{
	CreateTopic: communityv1.NetworkService_Ask_FullMethodName,
	CreateReply: communityv1.NetworkService_Answer_FullMethodName,
}

// ruleOf is that of the RPC by which the draft came.
func ruleOf(draft *draftsv1.Draft) (authz.Rule, error) {
	if draft.GetViaNetwork() {
		return authz.RuleFor(networkMethodOfAction[draft.GetAction()])
	}
	return authz.RuleFor(methodOfAction[draft.GetAction()])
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
			return Outcome{}, g.hold(ctx, step.hold)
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
	defer tx.end(ctx)

	earlier, err := s.findEarlier(ctx, tx)
	switch {
	case err != nil:
		return step, err
	case earlier == nil && (s.rule.Holds(tx.Caller) || s.unqueuedID != ""):
		step, err = g.rehearse(ctx, tx, s)
	case earlier == nil:
		step.outcome.Published, err = g.publishNow(ctx, tx, s)
	case earlier.Result == nil:
		return attempt{earlier: earlier}, nil
	default:
		g.Log.InfoContext(ctx, "write repeated", "post_id", earlier.ID)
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
