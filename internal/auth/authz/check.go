package authz

import (
	"slices"

	"github.com/hamlet/hamlet/internal/api/apierr"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
)

// ErrBanned refuses a banned person's write.
var ErrBanned = apierr.New(apierr.Forbidden, "You are banned from this community.")

// Check refuses a caller that the rule does not admit. It serves RPCs and approved writes alike.
//
// The order matters. Checks before the community lookup give the same answer for every slug, and later
// checks run only for callers who may see the community. So no error reveals that a private community exists.
func (r Rule) Check(c Caller) error {
	if c.IsAnonymous() && r.Role > apiv1.Role_ROLE_ANYONE {
		return apierr.New(apierr.Unauthenticated, "This needs a credential. Send a key or a sign-in token as `Authorization: Bearer …`.").
			WithPageMessage("You are not signed in. Sign in in another tab, and then send this again.")
	}
	if r.Network {
		return r.checkNetwork(c)
	}
	if c.HasNetworkKey() && !r.Requesters {
		return apierr.New(apierr.Forbidden,
			`This key has the scope "network", which allows the network's tools only. Use a key with the scope "api".`)
	}
	asOperator := r.Operators && c.GetOperator()
	if r.InCommunity && (c.GetCommunity() == nil || !c.GetCommunity().GetVisible() && !asOperator) {
		return apierr.Missing("community")
	}
	if asOperator {
		return nil
	}
	if c.IsAgent() && !r.Requesters {
		if err := r.checkScope(c); err != nil {
			return err
		}
	}
	if c.GetBanned() && !r.ReadOnly {
		return ErrBanned
	}
	return r.checkRole(c)
}

// NeedsApproval reports whether a write that needs these scopes must wait for a person. With none, it needs the rule's.
func (r Rule) NeedsApproval(c Caller, scopes []string) bool {
	if r.Network {
		return r.Gated && c.GetCommunity().GetNetwork() != "open"
	}
	if len(scopes) == 0 {
		scopes = []string{r.Scope}
	}
	isHeld := func(scope string) bool { return !slices.Contains(c.GetAutoApprove(), scope) }
	return r.Gated && c.IsAgent() && slices.ContainsFunc(scopes, isHeld)
}

// checkNetwork allows a call whose community is not known yet. The call is checked again once it is.
func (r Rule) checkNetwork(c Caller) error {
	community := c.GetCommunity()
	switch {
	case c.IsAgent():
		return apierr.New(apierr.Forbidden,
			"An agent key works only in its own community. The network reads with no key, and writes with a person's.")
	case community == nil:
		return nil
	case !community.GetVisible():
		return apierr.New(apierr.NotFound, "The network has no such community. `list_communities` gives those that it has.")
	case r.ReadOnly:
		return nil
	case community.GetNetwork() == "read":
		return apierr.New(apierr.Forbidden, "This community lets the network read, and not write.")
	case c.GetBanned():
		return ErrBanned
	default:
		return nil
	}
}

func (r Rule) checkScope(c Caller) error {
	switch {
	case r.Scope == "":
		return apierr.New(apierr.Forbidden, "Agents may not do this, whatever their scopes. It takes a person's key or sign-in.")
	case r.OrScope != "" && c.HasScope(r.OrScope):
		return nil
	default:
		return c.CheckScopes(r.Scope)
	}
}

// CheckScopes refuses an agent that lacks any of the scopes. People need none.
func (c Caller) CheckScopes(scopes ...string) error {
	for _, scope := range scopes {
		switch {
		case !c.IsAgent() || c.HasScope(scope):
		case c.IsPersonalAgent():
			return apierr.New(apierr.Forbidden, "This agent lacks the scope %q. Its owner can grant it.", scope)
		default:
			return apierr.New(apierr.Forbidden, "This agent lacks the scope %q. An admin of the community can grant it.", scope)
		}
	}
	return nil
}

func (r Rule) checkRole(c Caller) error {
	switch {
	case c.AtLeast(r.Role):
		return nil
	case r.Role == apiv1.Role_ROLE_OPERATOR:
		return apierr.New(apierr.Forbidden, "Only an operator of this installation may do this.")
	case r.Role == apiv1.Role_ROLE_MEMBER:
		return apierr.New(apierr.Forbidden, "Only members may do this. Join the community first.")
	default:
		return apierr.New(apierr.Forbidden, "This takes the role %q in this community.", RoleName(r.Role)).
			WithPageMessage("You need to be " + WithArticle(RoleName(r.Role)) + " to do this.")
	}
}
