package community

import (
	"net/netip"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/mailout"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	"github.com/hamlet/hamlet/services/community/internal/accounts"
)

// Config is the service's own settings.
type Config struct {
	Database database.Config
	NATS     events.Config

	SignUp            string `env:"HAMLET_SIGNUP" envDefault:"invite" oneof:"invite,open" doc:"Whether an account needs an invitation, by password or single sign-on. hamlet dev defaults to open."`
	CommunityCreation string `env:"HAMLET_COMMUNITY_CREATION" envDefault:"operators" oneof:"operators,anyone" doc:"Who may create a community. hamlet dev defaults to anyone."`
	PasswordSignIn    bool   `env:"HAMLET_PASSWORD_SIGNIN" envDefault:"true" oneof:"true,false" doc:"Whether passwords work. Turning them off needs single sign-on."`

	OIDCIssuer         string   `env:"HAMLET_OIDC_ISSUER" format:"issuer" needs:"HAMLET_OIDC_CLIENT_ID,HAMLET_OIDC_CLIENT_SECRET" doc:"The provider for single sign-on"`
	OIDCClientID       string   `env:"HAMLET_OIDC_CLIENT_ID" needs:"HAMLET_OIDC_ISSUER" doc:"Hamlet's client id at the provider"`
	OIDCClientSecret   string   `env:"HAMLET_OIDC_CLIENT_SECRET" needs:"HAMLET_OIDC_ISSUER" doc:"Hamlet's client secret at the provider"`
	OIDCAllowedDomains []string `env:"HAMLET_OIDC_ALLOWED_DOMAINS" format:"domains" doc:"The domains whose verified addresses get an account by single sign-on without an invitation, or * for everyone"`
	OIDCGroupsClaim    string   `env:"HAMLET_OIDC_GROUPS_CLAIM" needs:"HAMLET_OIDC_ISSUER" doc:"The claim that each group's provider_groups are matched against, such as groups"`
	SCIMToken          string   `env:"HAMLET_SCIM_TOKEN" format:"secret" doc:"The bearer token with which a provider manages accounts at /scim/v2. Without it, SCIM is off."`

	OAuthAllowedRanges []netip.Prefix `env:"HAMLET_OAUTH_ALLOW_CIDRS" format:"ranges" doc:"The non-public ranges from which an MCP client's metadata document may be fetched"`

	Mail       mailout.Config
	DigestHour int `env:"HAMLET_MAIL_DIGEST_HOUR" envDefault:"7" format:"hour" doc:"When daily digests are sent, in UTC"`

	ImageQuotaMB int `env:"HAMLET_IMAGE_QUOTA_MB" envDefault:"1024" format:"count" doc:"How much each community may store in images, which are kept in Postgres"`

	ReadsPerMinute  int `env:"HAMLET_READS_PER_MINUTE" envDefault:"1200" format:"count" doc:"Each caller's rate limit for reads. 0 is no limit."`
	WritesPerMinute int `env:"HAMLET_WRITES_PER_MINUTE" envDefault:"120" format:"count" doc:"Each caller's rate limit for writes. 0 is no limit, except on wrong passwords."`
}

// Problems implements settings.Validator.
func (c Config) Problems() []string {
	// Three exports and two writes to a locked community must leave a connection for other requests.
	problems := c.Database.CheckPoolSize(6)
	if !c.PasswordSignIn && c.OIDCIssuer == "" {
		problems = append(problems, "HAMLET_PASSWORD_SIGNIN cannot be false without single sign-on, or nobody could sign in")
	}
	return problems
}

// provider is nil without single sign-on.
func (c Config) provider(node rpc.Node) *accounts.Provider {
	if c.OIDCIssuer == "" {
		return nil
	}
	return &accounts.Provider{
		Log:            node.Log,
		Issuer:         c.OIDCIssuer,
		ClientID:       c.OIDCClientID,
		ClientSecret:   c.OIDCClientSecret,
		CallbackURL:    node.PublicURL.Path(links.SignInCallback),
		AllowedDomains: c.OIDCAllowedDomains,
		GroupsClaim:    c.OIDCGroupsClaim,
	}
}
