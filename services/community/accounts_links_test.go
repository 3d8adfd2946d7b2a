package community_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (w town) reset(token string) error {
	_, err := w.Accounts.CompletePasswordReset(w.t.Context(), &communityv1.CompletePasswordResetRequest{
		Token: token, NewPassword: "a new password",
	})
	return err
}

func TestPasswordResetByMail(t *testing.T) {
	t.Parallel()
	w := newMailTown(t)
	person := w.Person("Forgetful")
	request := func(address string) {
		w.must(w.Accounts.RequestPasswordReset(t.Context(), &communityv1.RequestPasswordResetRequest{Email: address}))
		w.pass(0)
	}
	request("nobody@example.com")
	assert.Empty(t, w.smtp.To("nobody@example.com"))

	request(person.Email)
	assert.Zero(t, w.Count("SELECT count(*) FROM community.account_links WHERE expires_at > now() + interval '1 hour'"))
	w.Exec("UPDATE community.account_links SET expires_at = now()")
	stacktest.RequireCode(t, apierr.NotFound, w.reset(w.smtp.Await(person.Email, 1).Token()))

	for range 5 {
		request(person.Email)
	}
	mails := w.smtp.To(person.Email)
	require.Len(t, mails, 5, "no more in an hour")
	assert.Empty(t, stacktest.TablesWith(t, w.DB, mails[1].Token()))
	_, err := w.Accounts.VerifyEmail(t.Context(), &communityv1.VerifyEmailRequest{Token: mails[1].Token()})
	stacktest.RequireCode(t, apierr.NotFound, err)

	require.NoError(t, w.reset(mails[1].Token()))
	stacktest.RequireCode(t, apierr.NotFound, w.reset(mails[1].Token()))
	stacktest.RequireCode(t, apierr.NotFound, w.reset(mails[2].Token()))
	_, err = w.Accounts.GetMe(person.Ctx, &communityv1.GetMeRequest{})
	stacktest.RequireCode(t, apierr.Unauthenticated, err)
	signIn, err := w.Accounts.SignIn(t.Context(), &communityv1.SignInRequest{Email: person.Email, Password: "a new password"})
	require.NoError(t, err)
	assert.True(t, signIn.GetUser().GetEmailVerified())
	assert.NotContains(t, w.Log.String(), mails[1].Token())
}

func TestAResetTakesAnAccountBackFromWhoeverSignedUpWithItsAddress(t *testing.T) {
	t.Parallel()
	w := newMailTown(t)
	for person, verified := range map[stacktest.Actor]bool{w.acme.Member("member"): false, w.subscriber("member", "off"): true} {
		credentials := []stacktest.Actor{w.WithKey(person, "api"), w.acme.PersonalAgent(person)}
		w.must(w.Accounts.RequestPasswordReset(t.Context(), &communityv1.RequestPasswordResetRequest{Email: person.Email}))
		require.NoError(t, w.reset(w.smtp.Await(person.Email, 1).Token()))
		for _, credential := range credentials {
			_, err := w.Communities.ListCategories(credential.Ctx, &communityv1.ListCategoriesRequest{Community: "acme"})
			assert.Equal(t, verified, err == nil, err)
		}
	}
}

func TestAnAddressIsVerifiedAndChangedByALink(t *testing.T) {
	t.Parallel()
	w := newMailTown(t)
	const old, next = "old@example.com", "next@example.com"
	w.must(w.Accounts.SignUp(t.Context(), &communityv1.SignUpRequest{Name: "Mover", Email: old, Password: stacktest.Password}))
	person := w.SignIn(old)
	me := func() *communityv1.User {
		user, err := w.Accounts.GetMe(person.Ctx, &communityv1.GetMeRequest{})
		require.NoError(t, err)
		return user
	}
	verify := func(address string, nth int) error {
		_, err := w.Accounts.VerifyEmail(person.Ctx, &communityv1.VerifyEmailRequest{Token: w.smtp.Await(address, nth).Token()})
		return err
	}
	change := func(address, password string) error {
		_, err := w.Accounts.RequestVerification(person.Ctx, &communityv1.RequestVerificationRequest{Email: address, CurrentPassword: password})
		return err
	}
	assert.False(t, me().GetEmailVerified())
	require.NoError(t, verify(old, 1))
	assert.True(t, me().GetEmailVerified())

	require.NoError(t, change(w.acme.Owner.Email, stacktest.Password), "this does not say that the address is taken")
	stacktest.RequireCode(t, apierr.Conflict, verify(w.acme.Owner.Email, 1))

	require.Error(t, change(next, "not the password"))
	w.must(w.Accounts.RequestPasswordReset(t.Context(), &communityv1.RequestPasswordResetRequest{Email: old}))
	resetToken := w.smtp.Await(old, 2).Token()
	require.NoError(t, change(next, stacktest.Password))
	_, err := w.Accounts.VerifyEmail(t.Context(), &communityv1.VerifyEmailRequest{Token: w.smtp.Await(next, 1).Token()})
	stacktest.RequireCode(t, apierr.Forbidden, err) // The address may be a stranger's.
	assert.Equal(t, old, me().GetEmail())
	require.NoError(t, verify(next, 1))
	assert.Equal(t, next, me().GetEmail())
	assert.Contains(t, w.smtp.Await(old, 3).Subject, "new address")
	stacktest.RequireCode(t, apierr.NotFound, w.reset(resetToken))
}

func TestInvitationByMail(t *testing.T) {
	t.Parallel()
	w := newMailTown(t)
	const address = "invited@example.com"
	invite, err := w.Invites.CreateInvite(w.acme.Owner.Ctx, &communityv1.CreateInviteRequest{Community: "acme", Email: address})
	require.NoError(t, err)
	assert.Empty(t, invite.GetToken(), "only the address's holder gets the link, since using it verifies the address")
	mail := w.smtp.Await(address, 1)
	assert.Contains(t, mail.Text, "Owner invites you to join acme as a member.")
	user, err := w.Accounts.SignUp(t.Context(), &communityv1.SignUpRequest{
		Name: "Invited", Email: address, Password: stacktest.Password, InviteToken: mail.Token(),
	})
	require.NoError(t, err)
	assert.True(t, user.GetEmailVerified())
}

func TestWithoutMailAnOperatorStandsIn(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	operator, person := w.Operator(), w.Person("Forgetful")
	_, err := w.Accounts.RequestPasswordReset(t.Context(), &communityv1.RequestPasswordResetRequest{Email: person.Email})
	assert.Contains(t, stacktest.RequireCode(t, apierr.Conflict, err).Message, "Ask an operator")
	_, err = w.Invites.CreateInvite(w.acme.Owner.Ctx, &communityv1.CreateInviteRequest{Community: "acme", Email: "a@example.com"})
	require.ErrorContains(t, err, "no mail")

	user, err := w.Accounts.UpdateUser(operator.Ctx, &communityv1.UpdateUserRequest{Id: person.ID, Email: new("New@example.com")})
	require.NoError(t, err)
	assert.True(t, user.GetEmailVerified())
	link, err := w.Accounts.CreatePasswordResetLink(operator.Ctx, &communityv1.CreatePasswordResetLinkRequest{Id: person.ID})
	require.NoError(t, err)
	require.NoError(t, w.reset(link.GetToken()))
	w.must(w.Accounts.SignIn(t.Context(), &communityv1.SignInRequest{Email: "new@example.com", Password: "a new password"}))
	assert.Zero(t, w.Count("SELECT count(*) FROM community.mails"))
}
