package web

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// attemptCookie holds the state of a single sign-on attempt: its secret, where to go next, and which sign-in, if any, is being
// connected.
const (
	attemptCookie = "hamlet_attempt"
	attemptMaxAge = 10 * time.Minute
	maxNextLength = 3500 // A browser drops a cookie of over 4 KB.
)

// Attempts start from a link and not a form, because the Content-Security-Policy stops a form from redirecting to the provider.
func (s *site) singleSignOnRoutes() {
	s.page("/sign-in/start", func(v *visit) error {
		next := local(v.Query("next"))
		if len(url.QueryEscape(url.QueryEscape(next))) > maxNextLength { // The cookie escapes it twice.
			next = "/"
		}
		// Signing up would join the invitation's community, so a link from another site only shows the invitation.
		if inviteTokenIn(next) != "" && s.isCrossSite(v.r) {
			http.Redirect(v.w, v.r, next, http.StatusSeeOther)
			return nil
		}
		return s.redirectToProvider(v, url.Values{"next": {next}})
	})
	s.page("/account/connect", needs("", func(v *visit) error {
		if v.Query("proof") != v.SignInProof() {
			return apierr.New(apierr.Forbidden, "This link is not from your account page, so nothing was connected.")
		}
		return s.redirectToProvider(v, url.Values{"connect": {v.SignInProof()}})
	}))
	s.page(links.SignInCallback, s.providerCallback)
}

// inviteTokenIn returns the token if next is an invitation's URL, and otherwise "".
func inviteTokenIn(next string) string {
	page, err := url.Parse(next)
	if err != nil {
		return ""
	}
	if token, isInvitation := strings.CutPrefix(page.Path, "/invites/"); isInvitation {
		return strings.TrimSuffix(token, "/")
	}
	return ""
}

// isCrossSite falls back on Referer, since browsers send Sec-Fetch-Site only over HTTPS and to loopback.
func (s *site) isCrossSite(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return site != "same-origin"
	}
	return r.Referer() != "" && !strings.HasPrefix(r.Referer(), s.PublicURL.Path("/"))
}

// SignInProof is a CSRF token for links. It is derived from the sign-in cookie, so no other site can know it.
func (v *visit) SignInProof() string {
	proof := sha256.Sum256([]byte("proof " + v.site.cookie(v.r, signInCookie)))
	return hex.EncodeToString(proof[:])
}

func (s *site) redirectToProvider(v *visit, state url.Values) error {
	started, err := fetch(v, s.accounts.StartSingleSignOn)
	if err != nil {
		return err
	}
	state.Set("attempt", started.GetAttempt())
	v.setCookie(attemptCookie, state.Encode(), attemptMaxAge)
	http.Redirect(v.w, v.r, started.GetUrl(), http.StatusSeeOther)
	return nil
}

func (s *site) providerCallback(v *visit) error {
	state, _ := url.ParseQuery(v.site.cookie(v.r, attemptCookie))
	v.clearCookie(attemptCookie)
	answer := &communityv1.ProviderAnswer{
		Attempt: state.Get("attempt"), State: v.Query("state"), Code: v.Query("code"),
		Error: v.Query("error"), ErrorDescription: v.Query("error_description"),
	}
	if state.Has("connect") {
		return s.connectIdentity(v, answer, state.Get("connect"))
	}
	if err := s.finishSingleSignOn(v, answer, inviteTokenIn(state.Get("next"))); err != nil {
		v.refuse(err)
		return s.renderSignIn(v, state.Get("next"))
	}
	http.Redirect(v.w, v.r, local(state.Get("next")), http.StatusSeeOther)
	return nil
}

func (s *site) finishSingleSignOn(v *visit, answer *communityv1.ProviderAnswer, inviteToken string) error {
	if answer.GetAttempt() == "" {
		return apierr.New(apierr.Forbidden, "This sign-in took too long, or began in another browser. Start again.")
	}
	signIn, err := s.accounts.FinishSingleSignOn(v.ctx, &communityv1.FinishSingleSignOnRequest{Answer: answer, InviteToken: inviteToken})
	if err == nil {
		v.setCookie(signInCookie, signIn.GetToken(), time.Until(signIn.GetExpiresAt().AsTime()))
	}
	return err
}

func (s *site) connectIdentity(v *visit, answer *communityv1.ProviderAnswer, proof string) error {
	if proof != v.SignInProof() {
		return apierr.New(apierr.Forbidden, "The sign-in that began this has ended, so nothing was connected.")
	}
	if _, err := s.accounts.ConnectIdentity(v.ctx, &communityv1.ConnectIdentityRequest{Answer: answer}); err != nil {
		return err
	}
	v.notify(succeeded("Single sign-on now opens your account."))
	http.Redirect(v.w, v.r, "/account", http.StatusSeeOther)
	return nil
}
