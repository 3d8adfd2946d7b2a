// Package gate carries out the writes that may need a person's approval, each exactly once.
package gate

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Gate publishes a draft at once, or holds it for approval and publishes it afterwards.
type Gate struct {
	Log       *slog.Logger
	Writer    *write.Writer
	Site      links.Site
	Approvals approvalsv1.HoldServiceClient

	publishers map[string]Publisher
	rules      map[ruleKey]authz.Rule
}

// errRollBack ends a dry run or a retry, which must change nothing: not even let the caller join the community.
var errRollBack = errors.New("roll back")

// Outcome is the result of publishing a draft. Replayed is true if an earlier call published it.
type Outcome struct {
	*draftsv1.Published
	Replayed bool
}

// attempt is the result of one transaction for a submission. Exactly one field is set.
type attempt struct {
	outcome Outcome
	hold    *approvalsv1.HoldWriteRequest // The write needs approval.
	earlier *db.Receipt                   // The write retries a held one, whose status is in approvals.
}

// Submit publishes the draft of a gated RPC once, however often it is sent, or hands it to approvals and
// fails with `approval_required`. It fills in the draft's action. No transaction spans a call to approvals.
func (g *Gate) Submit(ctx context.Context, draft *draftsv1.Draft, idempotencyKey string) (Outcome, error) {
	rule, _ := authz.RuleFrom(ctx)
	if !rule.Gated {
		return Outcome{}, errors.New("only a gated RPC can submit a draft")
	}
	draft.Action = apischema.WriteKindOf(rule.Method).GetAction()
	draft.ViaNetwork = rule.Network
	s := &submission{
		draft:          draft,
		rule:           rule,
		caller:         authz.CallerFrom(ctx),
		fingerprint:    fingerprint(draft),
		idempotencyKey: idempotencyKey,
	}
	if err := s.screen(); err != nil {
		return Outcome{}, err
	}
	for {
		step, err := write.Returning(ctx, g.Writer,
			func(tx *write.Tx) (attempt, error) { return g.attempt(ctx, tx, s) }, func(q *db.Queries) { s.readAhead(ctx, q) })
		switch {
		case err != nil && !errors.Is(err, errRollBack):
			return Outcome{}, err
		case step.hold != nil:
			return Outcome{}, g.hold(ctx, step.hold)
		case step.earlier != nil:
			if err := g.checkHeldWrite(ctx, s, step.earlier); err != nil {
				return Outcome{}, err
			}
		default:
			return step.outcome, nil
		}
	}
}

func (g *Gate) attempt(ctx context.Context, tx *write.Tx, s *submission) (attempt, error) {
	if id := s.draft.GetTopicId(); id != "" { // Even a retry's result is only for those who can see the topic.
		if _, err := access.Topic(ctx, tx.Queries, id); err != nil {
			return attempt{}, err
		}
	}
	earlier, err := s.findEarlier(ctx, tx.Queries)
	switch {
	case err != nil:
		return attempt{}, err
	case earlier == nil && (s.rule.NeedsApproval(tx.Caller, s.draft.GetScopes()) || s.hasSecrets || s.inFlightID != ""):
		return g.prepareHold(ctx, tx, s)
	case earlier == nil:
		published, err := g.publishNow(ctx, tx, s)
		return attempt{outcome: Outcome{Published: published}}, err
	case earlier.Result == nil:
		return attempt{earlier: earlier}, errRollBack
	}
	g.Log.InfoContext(ctx, "write repeated", "post_id", earlier.ID)
	outcome, err := s.replay(earlier)
	if err != nil {
		return attempt{}, err
	}
	return attempt{outcome: outcome}, errRollBack
}

func (g *Gate) publishNow(ctx context.Context, tx *write.Tx, s *submission) (*draftsv1.Published, error) {
	receipt := s.receipt(events.NewID())
	published, err := g.publish(ctx, tx, receipt.ID, s.draft)
	if err != nil || !createsPost(s.draft) {
		return published, err
	}
	receipt.Result, err = proto.Marshal(published)
	if err != nil {
		return nil, fmt.Errorf("encode a receipt: %w", err)
	}
	return published, tx.Later.PutReceipt(ctx, receipt)
}
