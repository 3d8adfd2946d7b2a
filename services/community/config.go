package community

import (
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	"github.com/hamlet/hamlet/services/community/internal/accounts"
)

// Config is all that the service needs to know.
type Config struct {
	rpc.Node
	DatabaseURL   string
	NATS          events.Config
	PublicURL     links.Site
	ApprovalsAddr string
	// OpenSignUp lets anyone create an account without an invitation.
	OpenSignUp bool
	// OIDCIssuer is empty without single sign-on.
	OIDCIssuer, OIDCClientID, OIDCClientSecret string
	// OIDCAllowedDomains are those whose verified addresses get an account by single sign-on, in lower case. "*" is everyone.
	OIDCAllowedDomains []string
	// NoPasswords leaves single sign-on as the only way in.
	NoPasswords bool
	// OpenCreation lets anyone with an account create a community.
	OpenCreation bool
	// ReadsPerMinute and WritesPerMinute limit each caller. 0 is no limit, except on wrong passwords.
	ReadsPerMinute, WritesPerMinute int
}

func (c Config) provider() *accounts.Provider {
	if c.OIDCIssuer == "" {
		return nil
	}
	return &accounts.Provider{
		Log: c.Log, Issuer: c.OIDCIssuer, ClientID: c.OIDCClientID, ClientSecret: c.OIDCClientSecret,
		CallbackURL: c.PublicURL.Path(links.SignInCallback), AllowedDomains: c.OIDCAllowedDomains,
	}
}
