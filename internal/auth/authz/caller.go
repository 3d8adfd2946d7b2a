package authz

import (
	"cmp"
	"context"
	"slices"

	"github.com/hamlet/hamlet/internal/api/apierr"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
)

// Caller is who is making a request. The zero value is an anonymous caller with no community.
type Caller struct{ *accessv1.Caller }

type contextKey struct{}

// WithCaller returns a context in which handlers act as c.
func WithCaller(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, contextKey{}, c)
}

// CallerFrom returns the RPC's authorised caller.
func CallerFrom(ctx context.Context) Caller {
	c, _ := ctx.Value(contextKey{}).(Caller)
	return c
}

// In is the same caller acting in a community that their call did not name, such as one that it creates.
func (c Caller) In(communityID, slug string) Caller {
	return Caller{&accessv1.Caller{
		Credential: c.GetCredential(),
		ActorId:    c.GetActorId(),
		Label:      c.GetLabel(),
		KeyId:      c.GetKeyId(),
		Community:  &accessv1.Community{Id: communityID, Slug: slug},
	}}
}

// IsAnonymous reports whether the caller showed no credential.
func (c Caller) IsAnonymous() bool { return c.GetActorId() == "" }

// IsAgent reports whether the caller is one of a community's agents.
func (c Caller) IsAgent() bool {
	return c.GetCredential() == accessv1.Credential_CREDENTIAL_AGENT_KEY
}

// HasNetworkKey reports whether the caller is an agent that acts for a person, with that person's network key.
func (c Caller) HasNetworkKey() bool {
	return c.GetCredential() == accessv1.Credential_CREDENTIAL_NETWORK_KEY
}

// AtLeast reports whether the caller has the powers of a role in the call's community.
func (c Caller) AtLeast(role apiv1.Role) bool { return c.GetRole() >= role }

// IsPersonalAgent reports whether the caller is an agent that belongs to a member.
func (c Caller) IsPersonalAgent() bool { return c.GetOwnerId() != "" }

// PrincipalID is the id of a personal agent's owner, and any other caller's own.
func (c Caller) PrincipalID() string { return cmp.Or(c.GetOwnerId(), c.GetActorId()) }

// ManagesMembers reports whether the caller is an admin of the community, or an operator.
func (c Caller) ManagesMembers() bool { return c.AtLeast(Admin) || c.GetOperator() }

// IsSignedIn reports whether the caller's credential is a sign-in, and not a key.
func (c Caller) IsSignedIn() bool { return c.GetCredential() == accessv1.Credential_CREDENTIAL_SIGN_IN }

// HasScope reports whether the caller is an agent with this scope.
func (c Caller) HasScope(scope string) bool { return slices.Contains(c.GetScopes(), scope) }

// CommunityID is the id of the community that the call names.
func (c Caller) CommunityID() string { return c.GetCommunity().GetId() }

// CommunitySlug is the slug of the community that the call names.
func (c Caller) CommunitySlug() string { return c.GetCommunity().GetSlug() }

// CategoryIDs lists the categories that the caller may see.
func (c Caller) CategoryIDs() []string {
	categories := c.GetCommunity().GetCategories()
	ids := make([]string, len(categories))
	for i, category := range categories {
		ids[i] = category.GetId()
	}
	return ids
}

// CategoryID looks a slug up among the categories that the caller may see.
func (c Caller) CategoryID(slug string) (string, error) {
	for _, category := range c.GetCommunity().GetCategories() {
		if category.GetSlug() == slug {
			return category.GetId(), nil
		}
	}
	const missing = "There is no such category here, or you may not see it."
	return "", apierr.New(apierr.NotFound, missing+" `list_categories` gives the slugs that you can use.").WithPageMessage(missing)
}

// CategorySlug returns a category's slug, and whether the caller may see it.
func (c Caller) CategorySlug(id string) (string, bool) {
	for _, category := range c.GetCommunity().GetCategories() {
		if category.GetId() == id {
			return category.GetSlug(), true
		}
	}
	return "", false
}

// IsRestricted reports whether a category that the caller may see is restricted.
func (c Caller) IsRestricted(slug string) bool {
	return slices.ContainsFunc(c.GetCommunity().GetCategories(), func(category *accessv1.Category) bool {
		return category.GetSlug() == slug && category.GetRestricted()
	})
}

// FilterCategoryIDs returns the category ids for a filter: the one with this slug, or all visible ones if the slug is empty.
func (c Caller) FilterCategoryIDs(slug string) ([]string, error) {
	if slug == "" {
		return c.CategoryIDs(), nil
	}
	id, err := c.CategoryID(slug)
	return []string{id}, err
}
