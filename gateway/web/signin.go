package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/apierr"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) signInRoutes() {
	s.pageWithForm("/sign-in", s.signInPage, s.signIn)
	s.pageWithForm("/sign-up", s.signUpPage, s.signUp)
	s.form("/sign-out", s.signInPage, s.signOut)
	s.pageWithForm("/invites/{token}", s.invitePage, func(v *visit) (string, error) {
		offer, err := submit(v, s.invites.AcceptInvite)
		return "/c/" + offer.GetCommunity(), err
	})
}

// SignInLink comes back to this page.
func (v *visit) SignInLink() string {
	if v.r.Method == http.MethodPost || strings.HasPrefix(v.r.URL.Path, "/sign-") {
		return "/sign-in"
	}
	return "/sign-in?next=" + url.QueryEscape(v.r.URL.RequestURI())
}

// Carried is a value that a page got in its URL, and passes on through its form.
func (v *visit) Carried(name string) string { return cmp.Or(v.r.PostForm.Get(name), v.Query(name)) }

func (s *site) signInPage(v *visit) error { return render(v, "sign-in", "Sign in", struct{}{}) }

func (s *site) signUpPage(v *visit) error {
	return render(v, "sign-up", "Create an account", struct{}{})
}

func (s *site) invitePage(v *visit) error {
	offer, err := fetch(v, s.invites.PreviewInvite)
	return render(v, "invite", "You are invited", struct {
		*communityv1.InviteOffer
		Token string
	}{offer, v.r.PathValue("token")}, err)
}

// signIn goes as a stranger, since a sign-in that has ended would be refused along with the password.
func (s *site) signIn(v *visit) (string, error) {
	v.actAs("")
	signIn, err := submit(v, s.accounts.SignIn)
	if err != nil {
		return "", err
	}
	v.setCookie(signInCookie, signIn.GetToken(), time.Until(signIn.GetExpiresAt().AsTime()))
	return local(v.Carried("next")), nil
}

func (s *site) signUp(v *visit) (string, error) {
	v.actAs("")
	if _, err := submit(v, s.accounts.SignUp); err != nil {
		return "", err
	}
	return s.signIn(v)
}

// signOut keeps the cookie if the sign-in could not be ended, so that the visitor can try again.
func (s *site) signOut(v *visit) (string, error) {
	if _, err := submit(v, s.accounts.SignOut); err != nil && !apierr.Is(err, apierr.Unauthenticated) {
		return "", err
	}
	v.clearCookie(signInCookie)
	return "/", nil
}
