package community_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func TestNewNameReachesSearchAndCannotPassForAnAgents(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	acme.Topic(acme.Owner, "Kestrels", "text")
	acme.AwaitIndex()

	_, err := h.Accounts.UpdateMe(acme.Owner.Ctx, &communityv1.UpdateMeRequest{Name: new("triage (Agent) ")})
	stacktest.RequireCode(t, apierr.InvalidRequest, err)
	_, err = h.Accounts.UpdateMe(acme.Owner.Ctx, &communityv1.UpdateMeRequest{Name: new("Founder")})
	require.NoError(t, err)
	acme.AwaitIndex()
	found, err := h.Search.Search(t.Context(), &searchv1.SearchRequest{Community: "acme", Query: "kestrels"})
	require.NoError(t, err)
	assert.Equal(t, "Founder", found.GetResults()[0].GetAuthor())
}

func TestNewPasswordEndsOtherSignIns(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	elsewhere := h.Person("Asker")
	signIn, err := h.Accounts.SignIn(t.Context(), &communityv1.SignInRequest{Email: elsewhere.Email, Password: stacktest.Password})
	require.NoError(t, err)
	here := h.As(signIn.GetToken())

	_, err = h.Accounts.ChangePassword(here, &communityv1.ChangePasswordRequest{
		CurrentPassword: "a guess", NewPassword: "something longer",
	})
	stacktest.RequireCode(t, apierr.InvalidRequest, err)
	_, err = h.Accounts.ChangePassword(here, &communityv1.ChangePasswordRequest{
		CurrentPassword: stacktest.Password, NewPassword: "something longer",
	})
	require.NoError(t, err)
	_, err = h.Accounts.GetMe(elsewhere.Ctx, &communityv1.GetMeRequest{})
	stacktest.RequireCode(t, apierr.Unauthenticated, err)
	_, err = h.Accounts.SignIn(here, &communityv1.SignInRequest{Email: elsewhere.Email, Password: "something longer"})
	require.NoError(t, err)
}
