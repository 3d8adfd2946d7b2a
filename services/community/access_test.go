package community_test

import (
	"context"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func read(ctx context.Context, h *stacktest.Hamlet, community string) error {
	_, err := h.Communities.ListCategories(ctx, &communityv1.ListCategoriesRequest{Community: community})
	return err
}

func TestHiddenCommunityLooksLikeNone(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme, secret := h.Community("acme"), h.Community("secret")
	secret.Update(&communityv1.UpdateCommunityRequest{Visibility: new("private")})
	nonexistent := stacktest.RequireCode(t, apierr.NotFound, read(t.Context(), h, "nowhere"))

	for name, err := range map[string]error{
		"nobody":                     read(t.Context(), h, "secret"),
		"a non-member":               read(acme.Owner.Ctx, h, "secret"),
		"an operator":                read(h.Operator().Ctx, h, "secret"),
		"an agent in a public other": read(secret.TrustedAgent().Ctx, h, "acme"),
	} {
		assert.Equal(t, nonexistent, apierr.From(err), name)
	}
	require.NoError(t, read(secret.Owner.Ctx, h, "Secret"))
}

func TestInvalidCredentialIsNotAnonymous(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	expired := acme.TrustedAgent()
	h.Exec("UPDATE community.keys SET expires_at = now() WHERE actor_id = $1", expired.ID)

	for _, header := range []string{
		"Bearer " + expired.Key, "Bearer hmlt_live_guess", "Bearer", "Basic " + acme.Owner.Key, acme.Owner.Key,
	} {
		stacktest.RequireCode(t, apierr.Unauthenticated,
			read(metadata.AppendToOutgoingContext(t.Context(), "authorization", header), h, "acme"))
	}
	require.NoError(t, read(metadata.AppendToOutgoingContext(t.Context(), "authorization", "bearer  "+acme.Owner.Key), h, "acme"))
}

func TestRestrictedCategoryIsForItsGroupAndModerators(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	insider, insiderAgent := acme.Member("member"), acme.TrustedAgent()
	acme.RestrictedCategory("staff", insider, insiderAgent)
	topic := acme.TopicIn("staff", insider, "Salaries", "text")
	get := func(ctx context.Context, id string) error {
		_, err := h.Threads.GetTopic(ctx, &communityv1.GetTopicRequest{Community: "acme", TopicId: id})
		return err
	}

	moderatorAgent := acme.Agent(&communityv1.CreateAgentRequest{Role: "moderator", Scopes: apischema.Scopes()})
	for _, sees := range []stacktest.Actor{insider, insiderAgent, acme.Member("moderator"), moderatorAgent} {
		require.NoError(t, get(sees.Ctx, topic))
	}
	nonexistent := stacktest.RequireCode(t, apierr.NotFound, get(t.Context(), uuid.NewString()))
	for _, blind := range []context.Context{t.Context(), acme.Member("member").Ctx, acme.TrustedAgent().Ctx} {
		assert.Equal(t, nonexistent, apierr.From(get(blind, topic)))
	}
}

func TestAutoJoinAdmitsEveryAccount(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	acme.Update(&communityv1.UpdateCommunityRequest{Visibility: new("private"), AutoJoin: new(true)})
	colleague := h.Person("Colleague")

	stacktest.RequireCode(t, apierr.NotFound, read(t.Context(), h, "acme"))
	stacktest.RequireCode(t, apierr.NotFound, read(h.Community("other").TrustedAgent().Ctx, h, "acme"))
	require.NoError(t, read(colleague.Ctx, h, "acme"))
	acme.Topic(colleague, "Hello", "text")
	assert.Equal(t, 1, h.Count("SELECT count(*) FROM community.members WHERE user_id = $1 AND role = 'member'", colleague.ID))
}

func TestResolvingNeedsTheServiceToken(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	owner := h.Community("acme").Owner
	client := accessv1.NewAccessServiceClient(h.Conns[component.Community])
	request := &accessv1.ResolveCallerRequest{Community: "acme"}

	_, err := client.ResolveCaller(metadata.AppendToOutgoingContext(owner.Ctx, origin.ServiceTokenHeader, "guess"), request)
	stacktest.RequireCode(t, apierr.Forbidden, err)
	caller, err := client.ResolveCaller(metadata.AppendToOutgoingContext(owner.Ctx, origin.ServiceTokenHeader, h.ServiceToken), request)
	require.NoError(t, err)
	assert.Equal(t, authz.Owner, caller.GetRole())
}
