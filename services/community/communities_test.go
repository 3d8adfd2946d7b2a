package community_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestNewCommunityHasItsDefaults(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	owner := h.Person("Owner")
	created, err := h.Communities.CreateCommunity(owner.Ctx, &communityv1.CreateCommunityRequest{Slug: "Acme"})
	require.NoError(t, err)
	assert.Equal(t, []string{"acme", "acme", "private", "closed", "owner"},
		[]string{created.GetSlug(), created.GetName(), created.GetVisibility(), created.GetNetwork(), created.GetRole().GetValue()})

	_, err = h.Communities.ListCategories(t.Context(), &communityv1.ListCategoriesRequest{Community: "acme"})
	stacktest.RequireCode(t, apierr.NotFound, err)
	list, err := h.Communities.ListCategories(owner.Ctx, &communityv1.ListCategoriesRequest{Community: "acme"})
	require.NoError(t, err)
	require.Len(t, list.GetCategories(), 2)
	assert.Equal(t, "general", list.GetCategories()[0].GetSlug())
	assert.Equal(t, "support", list.GetCategories()[1].GetSlug())

	_, err = h.Communities.CreateCommunity(owner.Ctx, &communityv1.CreateCommunityRequest{Slug: "acme"})
	stacktest.RequireCode(t, apierr.Conflict, err)
	_, err = h.Communities.CreateCommunity(owner.Ctx, &communityv1.CreateCommunityRequest{Slug: "acme/../x"})
	stacktest.RequireCode(t, apierr.InvalidRequest, err)
}

func TestCreationCanBeKeptToOperators(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_COMMUNITY_CREATION": "operators"})
	_, err := h.Communities.CreateCommunity(h.Person("Asker").Ctx, &communityv1.CreateCommunityRequest{Slug: "acme"})
	stacktest.RequireCode(t, apierr.Forbidden, err)
	_, err = h.Communities.CreateCommunity(h.Operator().Ctx, &communityv1.CreateCommunityRequest{Slug: "acme"})
	require.NoError(t, err)
}

func TestUpdateChangesOnlyWhatIsSent(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	acme.Update(&communityv1.UpdateCommunityRequest{Name: new("Acme"), Description: new("About")})
	acme.Update(&communityv1.UpdateCommunityRequest{Description: new(""), Network: new("read")})

	got, err := h.Communities.GetCommunity(t.Context(), &communityv1.GetCommunityRequest{Community: "acme"})
	require.NoError(t, err)
	assert.Equal(t, []string{"Acme", "", "read"}, []string{got.GetName(), got.GetDescription(), got.GetNetwork()})
	assert.Nil(t, got.GetRole())
}

func TestUpdateTakesOnlyThePresentSlug(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	owner := h.Community("acme").Owner
	got, err := h.Communities.UpdateCommunity(h.As(owner.Key), &communityv1.UpdateCommunityRequest{
		Community: "acme", Slug: new(" Acme "), Name: new("Renamed"),
	})
	require.NoError(t, err)
	assert.Equal(t, "Renamed", got.GetName())

	_, err = h.Communities.UpdateCommunity(h.As(owner.Key), &communityv1.UpdateCommunityRequest{Community: "acme", Slug: new("other")})
	assert.Contains(t, stacktest.RequireCode(t, apierr.InvalidRequest, err).Message, "never changes")
}

func TestListHasOnlyWhatTheCallerMaySee(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	h.Community("open")
	h.Community("staff").Update(&communityv1.UpdateCommunityRequest{Visibility: new("private"), AutoJoin: new(true)})
	secret := h.Community("secret")
	secret.Update(&communityv1.UpdateCommunityRequest{Visibility: new("private")})
	slugs := func(ctx context.Context) (slugs []string) {
		list, err := h.Communities.ListCommunities(ctx, &communityv1.ListCommunitiesRequest{})
		require.NoError(t, err)
		for _, community := range list.GetCommunities() {
			slugs = append(slugs, community.GetSlug())
		}
		return slugs
	}

	assert.Equal(t, []string{"open"}, slugs(t.Context()))
	assert.Equal(t, []string{"open", "staff"}, slugs(h.Person("Outsider").Ctx))
	assert.Equal(t, []string{"open", "secret", "staff"}, slugs(secret.Owner.Ctx))
}

func TestCategoryNamingAnUnknownGroupIsNotCreatedOpen(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	_, err := h.Communities.CreateCategory(acme.Owner.Ctx, &communityv1.CreateCategoryRequest{
		Community: "acme", Slug: "staff", Groups: []string{"typo"},
	})
	stacktest.RequireCode(t, apierr.NotFound, err)
	assert.Equal(t, 2, h.Count("SELECT count(*) FROM community.categories"))
}
