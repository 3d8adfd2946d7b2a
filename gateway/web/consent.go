package web

import (
	"net/http"
	"net/url"

	"github.com/hamlet/hamlet/internal/api/jsonwire"
	"github.com/hamlet/hamlet/internal/api/links"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) consentRoutes() {
	// Signing in comes first, so that no link sends an anonymous visitor on to a client's site.
	s.pageWithForm(links.AuthorizePath, needs("", s.consentPage), s.consent)
}

// authorizationRequest reads the client's parameters, which the consent form passes on as hidden fields.
func (v *visit) authorizationRequest() (request *communityv1.CheckAuthorizationRequest, parameters url.Values, _ error) {
	request = &communityv1.CheckAuthorizationRequest{}
	parameters = url.Values{}
	for _, field := range jsonwire.Fields(request.ProtoReflect().Descriptor()) {
		if name := string(field.Name()); v.Param(name) != "" {
			parameters.Set(name, v.Param(name))
		}
	}
	return request, parameters, bind(request, v.r, parameters)
}

func (s *site) consentPage(v *visit) error {
	request, parameters, err := v.authorizationRequest()
	if err != nil {
		return err
	}
	consent, err := s.oauth.CheckAuthorization(v.ctx, request)
	if err != nil {
		return err
	}
	if consent.GetInvalid() {
		http.Redirect(v.w, v.r, consent.GetRefusalUrl(), http.StatusSeeOther)
		return nil
	}
	if err := v.loadCommunity(consent.GetCommunitySlug()); err != nil {
		return err
	}
	// A browser applies form-action to every redirect after a form, and this one's lead to the client, and on from there.
	v.w.Header().Set("Content-Security-Policy", policyForAnyFormTarget)
	return render(v, "consent", "Connect "+consent.GetClientName(), struct {
		*communityv1.Consent
		Parameters url.Values
	}{consent, parameters})
}

func (s *site) consent(v *visit) (outcome, error) {
	request, _, err := v.authorizationRequest()
	if err != nil {
		return outcome{}, err
	}
	if v.r.PostForm.Has("deny") {
		consent, err := s.oauth.CheckAuthorization(v.ctx, request)
		return outcome{Next: consent.GetRefusalUrl()}, err
	}
	allow := &communityv1.AuthorizeRequest{}
	if err := bind(allow, v.r, url.Values{"scopes": v.r.PostForm["scopes"]}); err != nil {
		return outcome{}, err
	}
	allow.Community = s.PublicURL.CommunityOfResource(request.GetResource())
	allow.Request = request
	allowed, err := s.oauth.Authorize(v.ctx, allow)
	return outcome{Next: allowed.GetRedirectUrl()}, err
}
