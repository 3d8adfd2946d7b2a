package community_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestSingleSignOn(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	p.down.Store(true)
	h := stacktest.Start(t, p.settings())
	signIn := func(t *testing.T, person claims) *browser {
		t.Helper()
		return browse(t, h, "/sign-in").continueAs(p, person)
	}

	t.Run("a provider that was down is tried again", func(t *testing.T) {
		assert.Contains(t, signIn(t, claims{"sub": "early"}).page, "is not answering")
		p.down.Store(false)
		assert.NotNil(t, signIn(t, claims{"sub": "early"}).me())
	})
	t.Run("first use, and a return with another address", func(t *testing.T) {
		b := browse(t, h, "/keys").continueAs(p, claims{
			"sub": "asker", "name": " Asker\n", "email": "Asker@example.com", "email_verified": true,
		})
		me := b.me()
		assert.Equal(t, "/keys", b.url.Path)
		assert.Equal(t, "Asker", me.GetName())
		assert.Equal(t, "asker@example.com", me.GetEmail())
		assert.NotContains(t, b.open("/account").page, "Change password")

		assert.Equal(t, me.GetId(), signIn(t, claims{
			"sub": "asker", "email": h.Person("Other").Email, "email_verified": true,
		}).me().GetId())
		assert.Equal(t, 2, h.Count(`SELECT count(*) FROM community.audit_entries
			WHERE action = 'user.signed_in' AND actor_id = $1 AND details->>'method' = 'single_sign_on'`, me.GetId()))
	})
	t.Run("what the provider says is held to a sign-up's rules", func(t *testing.T) {
		for _, c := range []struct {
			person      claims
			name, email string
		}{
			{claims{"sub": "bare"}, "New member", ""},
			{claims{"sub": "unverified", "name": "Reader", "email": "reader@example.com", "email_verified": false}, "Reader", ""},
			{claims{"sub": "malformed", "name": "\u200b", "email": "reader", "email_verified": true}, "New member", ""},
			{claims{"sub": "posing", "name": "Helper (agent)", "preferred_username": "helper@example.com"}, "helper", ""},
			{
				claims{"sub": "terse", "userinfo": claims{"name": "Terse", "email": "terse@example.com", "email_verified": "true"}},
				"Terse",
				"terse@example.com",
			},
		} {
			me := signIn(t, c.person).me()
			assert.Equal(t, []string{c.name, c.email}, []string{me.GetName(), me.GetEmail()}, c.person)
		}
	})
	t.Run("failing user info does not stop a sign-in, and a later one adds the address", func(t *testing.T) {
		person := claims{"sub": "okta", "email": "okta@example.com", "userinfo": http.StatusInternalServerError}
		first := signIn(t, person).me()
		require.NotNil(t, first)
		assert.Empty(t, first.GetEmail())
		assert.Contains(t, h.Log.String(), "user info failed")

		taken := signIn(t, person.with("userinfo", claims{"email": h.Person("Other").Email, "email_verified": true})).me()
		assert.Equal(t, []string{first.GetId(), ""}, []string{taken.GetId(), taken.GetEmail()})
		later := signIn(t, person.with("userinfo", claims{"email": "okta@example.com", "email_verified": true})).me()
		assert.Equal(t, []string{first.GetId(), "okta@example.com"}, []string{later.GetId(), later.GetEmail()})
	})
	t.Run("a wrong answer opens nothing", func(t *testing.T) {
		for _, c := range []struct {
			person claims
			want   string
		}{
			{claims{"callback": url.Values{"state": {"another"}}}, "not the sign-in that this browser last began"},
			{claims{"callback": url.Values{"code": {"another"}}}, "refused (invalid_grant)"},
			{
				claims{"callback": url.Values{"error": {"access_denied"}, "error_description": {"<b>Staff only"}}},
				"access_denied: &lt;b&gt;Staff only",
			},
			{claims{"nonce": "another"}, "could not be verified"},
			{claims{"aud": "another"}, "could not be verified"},
			{claims{"iss": p.URL + "/another"}, "could not be verified"},
			{claims{"exp": 1}, "could not be verified"},
			{claims{"userinfo": claims{"sub": "another"}}, "could not be verified"},
		} {
			c.person["sub"] = "refused"
			b := signIn(t, c.person)
			assert.Contains(t, b.page, c.want, c.person)
			assert.Nil(t, b.me(), c.person)
		}
		assert.Contains(t, browse(t, h, "/sign-in/callback?code=a&state=b").page, "began in another browser")
	})
	t.Run("next stays on the site", func(t *testing.T) {
		b := browse(t, h, "/sign-in?next="+url.QueryEscape(p.URL+"/keys")).continueAs(p, claims{"sub": "early"})
		assert.Equal(t, h.URL+"/keys", b.url.String())
	})
	t.Run("an address takes over no account, but its holder can connect", func(t *testing.T) {
		holder := h.Person("Holder")
		person := claims{"sub": "holder", "email": strings.ToUpper(holder.Email), "email_verified": true}
		b := signIn(t, person)
		assert.Contains(t, b.page, "connect single sign-on from your account page")
		require.Nil(t, b.me())

		b.send(http.MethodPost, "/sign-in", url.Values{"email": {holder.Email}, "password": {stacktest.Password}})
		assert.Contains(t, b.open("/account/connect").page, "not from your account page")
		p.person.Store(&claims{"sub": "early"})
		assert.Contains(t, b.open("/account").click("Connect single sign-on").page, "already opens an account")
		p.person.Store(&person)
		assert.Contains(t, b.open("/account").click("Connect single sign-on").page, "Single sign-on opens this account")
		assert.Equal(t, holder.ID, signIn(t, person).me().GetId())
	})
	t.Run("a deactivated account stays out", func(t *testing.T) {
		_, err := h.Accounts.DeactivateUser(h.Operator().Ctx,
			&communityv1.DeactivateUserRequest{Id: signIn(t, claims{"sub": "leaver"}).me().GetId()})
		require.NoError(t, err)
		b := signIn(t, claims{"sub": "leaver"})
		assert.Contains(t, b.page, "deactivated")
		assert.Nil(t, b.me())
	})
	t.Run("the same subject from another issuer is another person", func(t *testing.T) {
		other := startProvider(t)
		moved := stacktest.Start(t, other.settings(), settings.Env{"HAMLET_DATABASE_URL": h.DatabaseURL})
		there := browse(t, moved, "/sign-in").continueAs(other, claims{"sub": "early"}).me()
		require.NotNil(t, there)
		assert.NotEqual(t, signIn(t, claims{"sub": "early"}).me().GetId(), there.GetId())
	})
}

func TestWithPasswordsOffAnInvitationGoesThroughSingleSignOn(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	h := stacktest.Start(t, p.settings(), settings.Env{"HAMLET_PASSWORD_SIGNIN": "false", "HAMLET_SIGNUP": "invite"})
	operator := h.Operator()

	_, signUp := h.Accounts.SignUp(operator.Ctx, &communityv1.SignUpRequest{
		Name: "Asker", Email: "asker@example.com", Password: stacktest.Password,
	})
	_, signIn := h.Accounts.SignIn(t.Context(), &communityv1.SignInRequest{Email: operator.Email, Password: stacktest.Password})
	_, change := h.Accounts.ChangePassword(operator.Ctx, &communityv1.ChangePasswordRequest{
		CurrentPassword: "old", NewPassword: stacktest.Password,
	})
	for _, err := range []error{signUp, signIn, change} {
		assert.Contains(t, stacktest.RequireCode(t, apierr.Forbidden, err).Message, "Passwords are turned off")
	}

	_, err := h.Communities.CreateCommunity(operator.Ctx, &communityv1.CreateCommunityRequest{Slug: "staff", Visibility: "private"})
	require.NoError(t, err)
	invite, err := h.Invites.CreateInvite(operator.Ctx, &communityv1.CreateInviteRequest{Community: "staff"})
	require.NoError(t, err)
	invitation := "/invites/" + invite.GetToken()
	for _, path := range []string{"/sign-in", "/sign-up?invite_token=" + invite.GetToken(), invitation} {
		page := browse(t, h, path).page
		assert.Contains(t, page, "Continue with single sign-on", path)
		assert.NotContains(t, page, `type="password"`, path)
	}
	assert.NotContains(t, browse(t, h, "/sign-up").page, "Continue with single sign-on")
	assert.Contains(t, browse(t, h, "/sign-in").continueAs(p, verified("uninvited@example.com")).page, needsInvitation)
	b := browse(t, h, invitation).continueAs(p, claims{"sub": "invited", "name": "Invited"})
	assert.Contains(t, b.page, "Accept as Invited")
	assert.Equal(t, "/c/staff", b.send(http.MethodPost, invitation, nil).url.Path)
	_, err = h.Members.GetMember(operator.Ctx, &communityv1.GetMemberRequest{Community: "staff", UserId: b.me().GetId()})
	require.NoError(t, err)
}

func TestPagesOfferOnlyWhatWorks(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_SIGNUP": "invite"})
	b := browse(t, h, "/sign-in")
	assert.Contains(t, b.page, `type="password"`)
	assert.NotContains(t, b.page, "single sign-on")
	assert.NotContains(t, b.open("/sign-up").page, `type="password"`)
	assert.Contains(t, b.open("/sign-in/start").page, "not set up here")
}
