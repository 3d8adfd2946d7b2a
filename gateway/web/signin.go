package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) signInRoutes() {
	s.page("/sign-in", s.signInPage)
	s.anonymousForm("/sign-in", s.signInPage, s.signIn)
	s.page("/sign-up", s.signUpPage)
	s.anonymousForm("/sign-up", s.signUpPage, s.signUp)
	s.singleSignOnRoutes()
	s.form("/sign-out", s.signInPage, s.signOut)
	s.pageWithForm("/invites/{token}", s.invitePage, func(v *visit) (outcome, error) {
		offer, err := submit(v, s.invites.AcceptInvite)
		return outcome{Next: "/c/" + offer.GetCommunity(), Notice: succeeded("Welcome. You are a member now.")}, err
	})
}

// HasSignIn reports whether the visitor has a sign-in cookie, even if loading their account failed.
func (v *visit) HasSignIn() bool { return origin.From(v.ctx).Authorization != "" }

// SignInLink is the URL of the sign-in page, set to return to this page.
func (v *visit) SignInLink() string {
	if v.r.Method == http.MethodPost || strings.HasPrefix(v.r.URL.Path, "/sign-") {
		return "/sign-in"
	}
	return "/sign-in?next=" + url.QueryEscape(v.r.URL.RequestURI())
}

// Param returns a value from the posted form, or else from the URL's query.
func (v *visit) Param(name string) string { return cmp.Or(v.r.PostForm.Get(name), v.Query(name)) }

// signInData is the available sign-in methods, and where to go afterwards.
type signInData struct {
	*communityv1.SignInOptions
	Next string
}

// Invited reports whether the page after sign-in is an invitation.
func (d signInData) Invited() bool { return inviteTokenIn(d.Next) != "" }

func (s *site) signInPage(v *visit) error { return s.renderSignIn(v, v.Param("next")) }

func (s *site) renderSignIn(v *visit, next string) error {
	options, err := fetch(v, s.accounts.GetSignInOptions)
	return render(v, "sign-in", "Sign in", signInData{options, next}, err)
}

func (s *site) signUpPage(v *visit) error {
	options, err := fetch(v, s.accounts.GetSignInOptions)
	next := v.Param("next")
	if token := v.Param("invite_token"); token != "" {
		next = "/invites/" + url.PathEscape(token)
	}
	return render(v, "sign-up", "Create an account", signInData{options, next}, err)
}

func (s *site) invitePage(v *visit) error {
	offer, err := fetch(v, s.invites.PreviewInvite)
	if err != nil {
		return err
	}
	options, err := fetch(v, s.accounts.GetSignInOptions)
	return render(v, "invite", "You are invited", struct {
		*communityv1.InviteOffer
		*communityv1.SignInOptions
		Token string
	}{offer, options, v.r.PathValue("token")}, err)
}

func (s *site) signIn(v *visit) (outcome, error) {
	started, err := submit(v, s.accounts.SignIn)
	return outcome{Next: local(v.Param("next")), SignIn: &signIn{started.GetToken(), started.GetExpiresAt().AsTime()}}, err
}

func (s *site) signUp(v *visit) (outcome, error) {
	if _, err := submit(v, s.accounts.SignUp); err != nil {
		return outcome{}, err
	}
	done, err := s.signIn(v)
	if err != nil {
		done = outcome{
			Next:   "/sign-in?next=" + url.QueryEscape(done.Next),
			Notice: succeeded("Your account is created. Sign in to use it."),
		}
	}
	return done, nil
}

// signOut keeps the cookie if the sign-in could not be ended, so that the visitor can try again.
func (s *site) signOut(v *visit) (outcome, error) {
	if _, err := submit(v, s.accounts.SignOut); err != nil && !apierr.Is(err, apierr.Unauthenticated) {
		return outcome{}, err
	}
	return outcome{Next: "/", Notice: succeeded("You are signed out."), SignIn: &signIn{}}, nil
}
