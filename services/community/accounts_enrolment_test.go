package community_test

import (
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const needsInvitation = "need an invitation"

func verified(email string) claims {
	return claims{"sub": email, "email": email, "email_verified": true}
}

func TestWhoGetsAnAccountBySingleSignOn(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	h := stacktest.Start(t, p.settings(), settings.Env{
		"HAMLET_SIGNUP": "invite", "HAMLET_OIDC_ALLOWED_DOMAINS": "example.com,wiki.example",
	})
	operator := h.Operator()
	_, err := h.Communities.CreateCommunity(operator.Ctx, &communityv1.CreateCommunityRequest{Slug: "staff", Visibility: "private"})
	require.NoError(t, err)
	invite := func(t *testing.T) string {
		t.Helper()
		invite, err := h.Invites.CreateInvite(operator.Ctx, &communityv1.CreateInviteRequest{Community: "staff"})
		require.NoError(t, err)
		return invite.GetToken()
	}
	finish := func(t *testing.T, person claims, inviteToken string) (*communityv1.User, error) {
		t.Helper()
		request := &communityv1.FinishSingleSignOnRequest{Answer: p.answerFor(t, h, person), InviteToken: inviteToken}
		signIn, err := h.Accounts.FinishSingleSignOn(t.Context(), request)
		return signIn.GetUser(), err
	}
	isMember := func(user *communityv1.User) bool {
		return h.Count("SELECT count(*) FROM community.members WHERE user_id = $1", user.GetId()) == 1
	}
	accounts := func() int { return h.Count("SELECT count(*) FROM community.users") }

	t.Run("a verified address in an allowed domain", func(t *testing.T) {
		for email, person := range map[string]claims{
			"plain@example.com": verified("Plain@EXAMPLE.com"),
			"okta@example.com": {
				"sub": "okta", "email": "okta@example.com", "userinfo": verified("okta@example.com").with("sub", "okta"),
			},
			"entra@example.com":   {"sub": "entra", "email": "entra@example.com", "xms_edov": true},
			"entra-1@example.com": {"sub": "entra-1", "email": "entra-1@example.com", "xms_edov": "1"},
			"google@wiki.example": verified("google@wiki.example").with("hd", "example.com"),
		} {
			user, err := finish(t, person, "")
			require.NoError(t, err, email)
			assert.Equal(t, email, user.GetEmail())
		}
	})
	t.Run("nobody else", func(t *testing.T) {
		before := accounts()
		for _, person := range []claims{
			{"sub": "bare"},
			{"sub": "unsaid", "email": "unsaid@example.com"},
			{"sub": "unverified", "email": operator.Email, "email_verified": false, "xms_edov": true},
			{"sub": "entra-guest", "email": "guest@example.com", "xms_edov": false},
			{"sub": "username", "preferred_username": "username@example.com", "email_verified": true},
			{"sub": "two", "email": "two@example.com", "userinfo": claims{"email": "two@other.example", "email_verified": true}},
			verified("a@other.example"),
			verified("a@other.example").with("hd", "example.com"),
			verified("a@example.com").with("hd", "other.example"),
			verified("a@notexample.com"),
			verified("a@sub.example.com"),
			verified("a@example.com.other.example"),
			verified("a@example.com@other.example"),
			verified("example.com"),
			verified("a@w\u0130ki.example"),
		} {
			_, err := finish(t, person, "")
			assert.Contains(t, stacktest.RequireCode(t, apierr.Forbidden, err).Message, needsInvitation, person)
		}
		_, err := finish(t, claims{"sub": "unlucky", "email": "unlucky@example.com", "userinfo": http.StatusBadGateway}, "")
		assert.Contains(t, stacktest.RequireCode(t, apierr.Forbidden, err).Message, "Try again")
		_, err = finish(t, verified("a@other.example"), "hmlt_i_guess")
		stacktest.RequireCode(t, apierr.NotFound, err)
		assert.Equal(t, before, accounts())
	})
	t.Run("an invitation makes one account, which goes on signing in", func(t *testing.T) {
		token, before := invite(t), accounts()
		people := []claims{verified("1@other.example"), verified("2@other.example"), verified("3@other.example")}
		users := make([]*communityv1.User, len(people))
		var racing sync.WaitGroup
		for i, person := range people {
			request := &communityv1.FinishSingleSignOnRequest{Answer: p.answerFor(t, h, person), InviteToken: token}
			racing.Go(func() {
				signIn, err := h.Accounts.FinishSingleSignOn(t.Context(), request)
				users[i] = signIn.GetUser()
				assert.True(t, err == nil || apierr.Is(err, apierr.NotFound), err)
			})
		}
		racing.Wait()
		require.Equal(t, before+1, accounts())
		for i, user := range users {
			_, err := finish(t, people[i], "")
			assert.Equal(t, user != nil, err == nil && isMember(user))
		}
	})
	t.Run("an account that exists leaves the invitation unused", func(t *testing.T) {
		token := invite(t)
		user, err := finish(t, verified("Plain@EXAMPLE.com"), token)
		require.NoError(t, err)
		assert.False(t, isMember(user))

		user, err = finish(t, verified("new@example.com"), token)
		require.NoError(t, err)
		assert.True(t, isMember(user))

		user, err = finish(t, verified("late@example.com"), token)
		require.NoError(t, err, "an allowed domain needs no live invitation")
		assert.False(t, isMember(user))
	})
	t.Run("the sign-in page carries an invitation, and another site only shows it", func(t *testing.T) {
		page := "/invites/" + invite(t)
		guest := verified("guest@other.example")
		assert.Contains(t, browse(t, h, "/sign-in").continueAs(p, guest).page, needsInvitation)
		for _, header := range []http.Header{
			{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Sec-Fetch-Site": {"none"}}, {"Referer": {p.URL + "/"}},
		} {
			lured := browse(t, h, "/")
			lured.header = header
			assert.Equal(t, page, lured.open("/sign-in/start?next="+page).url.Path)
			require.Nil(t, lured.me())
		}
		assert.True(t, isMember(browse(t, h, "/sign-in?next="+url.QueryEscape(page)).continueAs(p, guest).me()))
	})
}
