package write

import (
	"context"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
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
type Publisher func(ctx context.Context, tx *Tx, id string, draft *communityv1.Draft) (*communityv1.Published, error)

// Outcome is a draft that is published, by this call or by an earlier one.
type Outcome struct {
	*communityv1.Published
	Replayed bool
}

// Submit publishes a draft once, however often it is sent, unless its author must wait for a person.
func (w *Writer) Submit(ctx context.Context, draft *communityv1.Draft, idempotencyKey string, publish Publisher) (Outcome, error) {
	rule, err := authz.RuleFor(methodOfAction[draft.GetAction()])
	if err != nil {
		return Outcome{}, err
	}
	return Returning(ctx, w, func(tx *Tx) (Outcome, error) {
		receipt := newReceipt(tx.Caller, draft, idempotencyKey)
		if first, err := tx.firstResult(ctx, receipt); first != nil || err != nil {
			return Outcome{Published: first, Replayed: true}, err
		}
		published, err := publish(ctx, tx, receipt.ID, draft)
		if err != nil {
			return Outcome{}, err
		}
		if rule.Holds(tx.Caller) {
			return Outcome{}, apierr.New(apierr.Forbidden,
				"This write needs a person's approval, and this release has no approval queue. An admin can add %q to the agent's auto_approve.", rule.Scope)
		}
		return Outcome{Published: published}, tx.keepReceipt(ctx, receipt, draft, published)
	})
}
