package community_test

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community"
)

func TestEmailIsTheSameHoweverItIsTyped(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	user, err := h.Accounts.SignUp(t.Context(), &communityv1.SignUpRequest{
		Name: "Asker", Email: "Asker@Example.com ", Password: "caf\u00e9 au lait",
	})
	require.NoError(t, err)
	assert.Equal(t, "asker@example.com", user.GetEmail())

	_, err = h.Accounts.SignUp(t.Context(), &communityv1.SignUpRequest{
		Name: "Twin", Email: "asker@example.com", Password: stacktest.Password,
	})
	stacktest.RequireCode(t, apierr.Conflict, err)
	signIn, err := h.Accounts.SignIn(t.Context(), &communityv1.SignInRequest{Email: " ASKER@example.com", Password: "cafe\u0301 au lait"})
	require.NoError(t, err)
	assert.Equal(t, user.GetId(), signIn.GetUser().GetId())
	assert.Equal(t, 1, h.Count("SELECT count(*) FROM community.users WHERE password_hash LIKE '$argon2id$%'"))
}

func TestSignInDoesNotSayWhichHalfIsWrong(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	_, wrongPassword := h.Accounts.SignIn(t.Context(), &communityv1.SignInRequest{Email: h.Person("Asker").Email, Password: "a guess"})
	_, wrongEmail := h.Accounts.SignIn(t.Context(), &communityv1.SignInRequest{Email: "nobody@example.com", Password: "a guess"})
	assert.Equal(t, stacktest.RequireCode(t, apierr.Unauthenticated, wrongPassword), apierr.From(wrongEmail))
}

func TestSignOutEndsTheToken(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	person := h.Person("Asker")
	_, err := h.Accounts.SignOut(person.Ctx, &communityv1.SignOutRequest{})
	require.NoError(t, err)
	_, err = h.Accounts.GetMe(person.Ctx, &communityv1.GetMeRequest{})
	stacktest.RequireCode(t, apierr.Unauthenticated, err)
}

func TestClosedSignUpNeedsAnInvitation(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_SIGNUP": "invite"})
	request := &communityv1.SignUpRequest{Name: "Asker", Email: "asker@example.com", Password: stacktest.Password}
	_, err := h.Accounts.SignUp(t.Context(), request)
	stacktest.RequireCode(t, apierr.Forbidden, err)
	_, err = h.Accounts.SignUp(h.Operator().Ctx, request)
	require.NoError(t, err)
}

func TestUserKeys(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	person := h.Person("Asker")
	getMe := func(key *communityv1.Key) error {
		_, err := h.Accounts.GetMe(h.As(key.GetKey()), &communityv1.GetMeRequest{})
		return err
	}
	network, err := h.Accounts.CreateUserKey(person.Ctx, &communityv1.CreateUserKeyRequest{Name: "laptop"})
	require.NoError(t, err)
	api, err := h.Accounts.CreateUserKey(person.Ctx, &communityv1.CreateUserKeyRequest{Scopes: []string{"API"}})
	require.NoError(t, err)

	assert.Regexp(t, `^hmlt_u_\w{26}$`, api.GetKey())
	assert.Equal(t, []string{"network"}, network.GetScopes())
	stacktest.RequireCode(t, apierr.Forbidden, getMe(network))
	require.NoError(t, getMe(api))

	first, err := h.Accounts.ListUserKeys(person.Ctx, &communityv1.ListUserKeysRequest{Limit: new(int32(1))})
	require.NoError(t, err)
	second, err := h.Accounts.ListUserKeys(person.Ctx, &communityv1.ListUserKeysRequest{Cursor: first.GetNextCursor().GetValue()})
	require.NoError(t, err)
	require.Len(t, second.GetKeys(), 1)
	assert.Equal(t, api.GetId(), second.GetKeys()[0].GetId())
	assert.Empty(t, second.GetKeys()[0].GetKey())
	assert.NotNil(t, second.GetKeys()[0].GetLastUsedAt())
	assert.Nil(t, second.GetNextCursor())

	_, err = h.Accounts.RevokeUserKey(h.Person("Other").Ctx, &communityv1.RevokeUserKeyRequest{Id: api.GetId()})
	stacktest.RequireCode(t, apierr.NotFound, err)
	_, err = h.Accounts.RevokeUserKey(person.Ctx, &communityv1.RevokeUserKeyRequest{Id: api.GetId()})
	require.NoError(t, err)
	stacktest.RequireCode(t, apierr.Unauthenticated, getMe(api))
}

func TestBootstrapDoesNotPromoteWhoeverSignedUpWithTheAddress(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	log, squatter := slog.New(slog.DiscardHandler), h.Person("Squatter")
	isOperator := func() bool {
		me, err := h.Accounts.GetMe(squatter.Ctx, &communityv1.GetMeRequest{})
		require.NoError(t, err)
		return me.GetOperator()
	}
	_, err := community.Bootstrap(t.Context(), log, h.DatabaseURL, squatter.Email)
	require.ErrorContains(t, err, "has not confirmed it")
	assert.False(t, isOperator())

	h.Exec("UPDATE community.users SET email_verified = true WHERE id = $1", squatter.ID)
	_, err = community.Bootstrap(t.Context(), log, h.DatabaseURL, squatter.Email)
	require.NoError(t, err)
	assert.True(t, isOperator())
}

func TestBootstrapIsSafeToRepeatAndResetEndsSignIns(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	log, url := slog.New(slog.DiscardHandler), h.DatabaseURL
	first, err := community.Bootstrap(t.Context(), log, url, "Ops@Example.com")
	require.NoError(t, err)
	second, err := community.Bootstrap(t.Context(), log, url, "ops@example.com")
	require.NoError(t, err)
	assert.Empty(t, second.Password)

	signIn, err := h.Accounts.SignIn(t.Context(), &communityv1.SignInRequest{Email: first.Email, Password: first.Password})
	require.NoError(t, err)
	assert.True(t, signIn.GetUser().GetOperator())

	password, err := community.ResetPassword(t.Context(), log, url, first.Email)
	require.NoError(t, err)
	_, err = h.Accounts.GetMe(h.As(signIn.GetToken()), &communityv1.GetMeRequest{})
	stacktest.RequireCode(t, apierr.Unauthenticated, err)
	_, err = h.Accounts.SignIn(t.Context(), &communityv1.SignInRequest{Email: first.Email, Password: password})
	require.NoError(t, err)
}
