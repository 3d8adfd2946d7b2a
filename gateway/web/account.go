package web

import (
	"encoding/json"
)

func (s *site) accountRoutes() {
	account := needs("", listing("account", "Your account", s.accounts.GetSignInOptions))
	s.pageWithForm("/account", account, rpcAction(s.accounts.UpdateMe, "Your account is saved.", "/account"))
	s.form("/account/erase", account, s.eraseOwnAccount)
	s.form("/account/mail", account, rpcAction(s.accounts.UpdateMe, "Your choice is saved.", "/account"))
	mailLink := rpcAction(s.accounts.RequestVerification, "A link is on its way. Use it within a day to confirm the address.", "/account")
	s.form("/account/email", account, mailLink)
	s.form("/account/email/confirm", account, mailLink)
	s.form("/account/password", account,
		rpcAction(s.accounts.ChangePassword, "Your password has changed, and your other sign-ins have ended.", "/account"))

	keys := listing("keys", "Your keys", s.accounts.ListUserKeys)
	s.pageWithForm("/keys", keys, func(v *visit) (outcome, error) {
		key, err := submit(v, s.accounts.CreateUserKey)
		return outcome{Next: "/keys", Secret: key.GetKey()}, err
	})
	s.form("/keys/{id}/revoke", keys, keepListPosition(rpcAction(s.accounts.RevokeUserKey, "The key is revoked.", "/keys")))
}

// MCPConfiguration is an MCP client's configuration for the new key. It names the community's server, or the network's on a page
// outside a community.
func (v *visit) MCPConfiguration() (string, error) {
	type server struct {
		Type    string            `json:"type"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
	}
	name, address := "hamlet-network", v.site.PublicURL.Path("/mcp")
	if slug := v.Community.GetSlug(); slug != "" {
		name, address = "hamlet-"+slug, v.site.PublicURL.MCP(slug)
	}
	configuration, err := json.MarshalIndent(map[string]map[string]server{
		"mcpServers": {name: {Type: "http", URL: address, Headers: map[string]string{"Authorization": "Bearer " + v.Secret}}},
	}, "", "  ")
	return string(configuration), err
}
