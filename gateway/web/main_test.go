package web_test

import (
	"net/http"
	"testing"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

// world is a stack with one community, whose owner is signed in.
type world struct {
	*stacktest.Hamlet
	acme  stacktest.Community
	owner visitor

	t *testing.T
}

func newWorld(t *testing.T, overrides ...settings.Env) world {
	t.Helper()
	h := stacktest.Start(t, overrides...)
	w := world{Hamlet: h, acme: h.Community("acme"), t: t}
	w.owner = w.signedIn(w.acme.Owner)
	return w
}

func (w world) anonymous() visitor { return newVisitor(w.t, w.URL) }

// signedIn uses the sign-in that the person has, since hashing a password is slow.
func (w world) signedIn(person stacktest.Actor) visitor {
	v := w.anonymous()
	v.client.Jar.SetCookies(v.site, []*http.Cookie{{Name: "hamlet_sign_in", Value: person.Key}})
	return v
}

// holdTopic has a gated agent ask something, and returns the page of the approval.
func (w world) holdTopic(agent stacktest.Actor, title string) string {
	w.t.Helper()
	return "/c/acme/approvals/" + w.acme.HoldTopic(agent, title)
}

// accepts reports whether the services take a key or a token.
func (w world) accepts(credential string) bool {
	w.t.Helper()
	_, err := w.Communities.ListCategories(w.As(credential), &communityv1.ListCategoriesRequest{Community: "acme"})
	if err != nil {
		stacktest.RequireCode(w.t, apierr.Unauthenticated, err)
	}
	return err == nil
}
