package authz

import (
	"slices"

	"github.com/hamlet/hamlet/internal/apierr"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
)

// Check refuses a caller that the rule does not admit. It serves RPCs and approved writes alike.
//
// The order matters: what is refused before the community is looked at is refused
// for every slug, and everything after only to those who may know that it exists.
func (r Rule) Check(c Caller) error {
	if c.IsAnonymous() && r.Role > apiv1.Role_ROLE_ANYONE {
		return apierr.New(apierr.Unauthenticated, "This needs a credential. Send a key or a sign-in token as `Authorization: Bearer …`.")
	}
	if c.HasNetworkKey() && !r.Requesters {
		return apierr.New(apierr.Forbidden, `This key has the scope "network", which allows the network's tools only. Use a key with the scope "api".`)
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
		return apierr.New(apierr.Forbidden, "You are banned from this community.")
	}
	return r.checkRole(c)
}

// Holds reports whether the caller's write must wait for a person.
func (r Rule) Holds(c Caller) bool {
	return r.Gated && c.IsAgent() && !slices.Contains(c.GetAutoApprove(), r.Scope)
}

func (r Rule) checkScope(c Caller) error {
	switch {
	case r.Scope == "":
		return apierr.New(apierr.Forbidden, "Agents may not do this, whatever their scopes. It takes a person's key or sign-in.")
	case !slices.Contains(c.GetScopes(), r.Scope):
		return apierr.New(apierr.Forbidden, "This agent lacks the scope %q. An admin of the community can grant it.", r.Scope)
	default:
		return nil
	}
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
		return apierr.New(apierr.Forbidden, "This takes the role %q in this community.", RoleName(r.Role))
	}
}
