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

// HasSignIn is true even if a failure kept the page from learning whose it is.
func (v *visit) HasSignIn() bool { return origin.From(v.ctx).Authorization != "" }

// SignInLink comes back to this page.
func (v *visit) SignInLink() string {
	if v.r.Method == http.MethodPost || strings.HasPrefix(v.r.URL.Path, "/sign-") {
		return "/sign-in"
	}
	return "/sign-in?next=" + url.QueryEscape(v.r.URL.RequestURI())
}

// Carried is a value that a page got in its URL, and passes on through its form.
func (v *visit) Carried(name string) string { return cmp.Or(v.r.PostForm.Get(name), v.Query(name)) }

// waysIn is what a page offers a stranger, and where it then takes them.
type waysIn struct {
	*communityv1.SignInOptions
	Next string
}

// Invited reports whether the visitor is on the way to an invitation.
func (w waysIn) Invited() bool { return inviteTokenIn(w.Next) != "" }

func (s *site) signInPage(v *visit) error { return s.offerSignIn(v, v.Carried("next")) }

func (s *site) offerSignIn(v *visit, next string) error {
	options, err := fetch(v, s.accounts.GetSignInOptions)
	return render(v, "sign-in", "Sign in", waysIn{options, next}, err)
}

func (s *site) signUpPage(v *visit) error {
	options, err := fetch(v, s.accounts.GetSignInOptions)
	next := v.Carried("next")
	if token := v.Carried("invite_token"); token != "" {
		next = "/invites/" + url.PathEscape(token)
	}
	return render(v, "sign-up", "Create an account", waysIn{options, next}, err)
}

func (s *site) invitePage(v *visit) error {
	offer, err := fetch(v, s.invites.PreviewInvite)
	options, optionsErr := fetch(v, s.accounts.GetSignInOptions)
	return render(v, "invite", "You are invited", struct {
		*communityv1.InviteOffer
		*communityv1.SignInOptions
		Token string
	}{offer, options, v.r.PathValue("token")}, err, optionsErr)
}

func (s *site) signIn(v *visit) (outcome, error) {
	started, err := submit(v, s.accounts.SignIn)
	return outcome{Next: local(v.Carried("next")), SignIn: &signIn{started.GetToken(), started.GetExpiresAt().AsTime()}}, err
}

func (s *site) signUp(v *visit) (outcome, error) {
	if _, err := submit(v, s.accounts.SignUp); err != nil {
		return outcome{}, err
	}
	done, err := s.signIn(v)
	if err != nil {
		done = outcome{Next: "/sign-in?next=" + url.QueryEscape(done.Next), Notice: succeeded("Your account is created. Sign in to use it.")}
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
