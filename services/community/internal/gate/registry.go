package gate

import (
	"context"
	"fmt"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/auth/authz"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Publisher validates a draft against the current state, and carries it out. If it creates a post, it uses the given id.
// It may run several times, in transactions that are rolled back, so it must have no effects outside tx.
type Publisher func(ctx context.Context, tx *write.Tx, id string, draft *draftsv1.Draft) (*draftsv1.Published, error)

// ruleKey identifies the RPC that submitted a draft.
type ruleKey struct {
	action     string
	viaNetwork bool
}

// Register takes the publisher of each kind of write, by its action. It fails unless they match the gated RPCs.
func (g *Gate) Register(publishers map[string]Publisher) error {
	g.publishers = publishers
	g.rules = map[ruleKey]authz.Rule{}
	for method, rule := range authz.Rules() {
		action := apischema.WriteKindOf(rule.Method).GetAction()
		key := ruleKey{action, rule.Network}
		switch {
		case !rule.Gated && action == "":
			continue
		case !rule.Gated || apischema.WriteKinds()[action] == nil:
			return fmt.Errorf("%s needs both `gated: true` in its rule and a write_kind with an action and a label", method)
		case publishers[action] == nil:
			return fmt.Errorf("%s has the action %q, for which no publisher is registered", method, action)
		case g.rules[key].Gated:
			return fmt.Errorf("%s has the action %q, which another RPC has too", method, action)
		}
		g.rules[key] = rule
	}
	for action := range publishers {
		if apischema.WriteKinds()[action] == nil {
			return fmt.Errorf("a publisher is registered for the action %q, which no RPC declares", action)
		}
	}
	return nil
}

func (g *Gate) ruleOf(draft *draftsv1.Draft) (authz.Rule, error) {
	rule, known := g.rules[ruleKey{draft.GetAction(), draft.GetViaNetwork()}]
	if !known {
		return rule, fmt.Errorf("no RPC has the action %q", draft.GetAction())
	}
	return rule, nil
}

func (g *Gate) publish(ctx context.Context, tx *write.Tx, id string, draft *draftsv1.Draft) (*draftsv1.Published, error) {
	if err := tx.Caller.CheckScopes(draft.GetScopes()...); err != nil {
		return nil, err
	}
	published, err := g.publishers[draft.GetAction()](ctx, tx, id, draft)
	if err != nil {
		return nil, err
	}
	return published, tx.CheckRecorded()
}

func createsPost(draft *draftsv1.Draft) bool {
	return apischema.WriteKinds()[draft.GetAction()].GetCreatesPost()
}

// writesText is false for a draft whose content only quotes a post, such as the reply to accept.
func writesText(draft *draftsv1.Draft) bool {
	return len(apischema.WriteKinds()[draft.GetAction()].GetEditable()) > 0
}
