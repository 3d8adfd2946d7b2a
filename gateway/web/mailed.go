package web

import (
	"net/http"
)

// mailedLinkRoutes are the pages that mailed links open. None acts before its button is pressed, since mail scanners open links.
func (s *site) mailedLinkRoutes() {
	const resetPath = "/reset-password"
	forgot := listing("forgot-password", "Reset your password", s.accounts.GetSignInOptions)
	s.page(resetPath, forgot)
	s.anonymousForm(resetPath, forgot, rpcAction(s.accounts.RequestPasswordReset,
		"If an account with a password has that address, a link is on its way. It works for an hour.", "/sign-in"))

	reset := plainPage("reset-password", "Choose a new password")
	s.page(resetPath+"/{token}", reset)
	s.anonymousForm(resetPath+"/{token}", reset, rpcAction(s.accounts.CompletePasswordReset,
		"Your password is changed. Sign in with it, check your keys, and connect any single sign-on again.", "/sign-in"))

	verify := plainPage("verify-email", "Confirm your address")
	s.page("/verify-email/{token}", verify)
	s.form("/verify-email/{token}", verify, rpcAction(s.accounts.VerifyEmail, "The address is confirmed.", "/"))

	s.page("/unsubscribe/{token}", plainPage("unsubscribe", "Unsubscribe"))
	// A mail program posts here too, and RFC 8058 forbids answering it with a redirect.
	s.mux.Handle(http.MethodPost+" /unsubscribe/{token}", s.handle(func(v *visit) error {
		v.actAs("")
		_, err := fetch(v, s.accounts.Unsubscribe)
		return render(v, "unsubscribe", "Unsubscribed", true, err)
	}))
}

// plainPage is a page that needs no data.
func plainPage(name, title string) page {
	return func(v *visit) error { return render(v, name, title, false) }
}

// Path is the page's own path, for a form that posts to it.
func (v *visit) Path() string { return v.r.URL.EscapedPath() }
