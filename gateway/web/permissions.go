package web

import (
	"slices"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// These checks only choose what a page offers. The services enforce permissions.

var errSignedOut = apierr.New(apierr.Unauthenticated, "You are not signed in. Sign in in another tab, and then send this again.")

// Is reports whether the visitor has at least this role.
func (v *visit) Is(role string) bool {
	return authz.ParseRole(v.Community.GetRole().GetValue()) >= authz.ParseRole(role)
}

// Owns reports whether the visitor is a moderator, or is still a member and wrote the post or owns the agent that did.
func (v *visit) Owns(post *communityv1.Post) bool {
	me := v.Me.GetId()
	return v.Is("member") && (me == post.GetAuthorId() || me == post.GetAuthorOwnerId()) || v.Is("moderator")
}

// MayEdit reports whether the visitor may change or delete a post.
func (v *visit) MayEdit(topic *communityv1.Topic, post *communityv1.Post) bool {
	return v.Owns(post) && (!topic.GetLocked() || v.Is("moderator"))
}

// Reviews reports whether the visitor has an approvals inbox: as a moderator, or for their own agents.
func (v *visit) Reviews() bool { return v.Is("moderator") || v.Community.GetOwnsAgents() }

// Decides reports whether the visitor may decide what is in their inbox.
func (v *visit) Decides() bool {
	return v.Is("moderator") || v.Community.GetOwnsAgents() && v.Community.GetPersonalAgents() == "self_approved"
}

// GrantableRoles are those up to the visitor's own.
func (v *visit) GrantableRoles() []string {
	return slices.DeleteFunc([]string{"member", "moderator", "admin", "owner"}, func(role string) bool { return !v.Is(role) })
}

// needs restricts a page to signed-in visitors with at least this role, or any role if it is "". It is for pages whose own RPCs would
// not refuse them, such as an empty form.
func needs(role string, p page) page {
	return func(v *visit) error {
		switch {
		case v.Me == nil:
			return errSignedOut
		case role == "" || v.Is(role):
			return p(v)
		case v.Community.GetBan() != nil:
			return authz.ErrBanned
		default:
			return apierr.New(apierr.Forbidden, "You need to be %s to use this page.", authz.WithArticle(role))
		}
	}
}
