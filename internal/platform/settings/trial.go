package settings

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// placeholderSecret is the default of each secret in docker-compose.yml.
const placeholderSecret = "only-for-trying-it-out"

// trialProblems are the settings that are safe only while no other machine can reach Hamlet.
func (s *Settings) trialProblems() (problems []string) {
	if s.PublicURL == "" || isLoopback(string(s.PublicURL)) {
		return nil
	}
	const published = " the published placeholder, which is only for a public URL on loopback; "
	for name, secret := range map[string]string{serviceToken: s.ServiceToken, webhookKey: s.WebhookEncryptionKey} {
		if secret == placeholderSecret {
			problems = append(problems, name+" is"+published+"`openssl rand -hex 32` makes a secret")
		}
	}
	if config, err := pgconn.ParseConfig(s.DatabaseURL); err == nil && config.Password == placeholderSecret {
		problems = append(problems, DatabaseVariable+"'s password is"+published+"change it in Postgres, and under Compose in POSTGRES_PASSWORD")
	}
	if strings.HasPrefix(strings.ToLower(s.OIDCIssuer), "http:") && !isLoopback(s.OIDCIssuer) {
		problems = append(problems, oidcIssuer+" must be https, or anyone on the network could read the client's secret and forge a sign-in")
	}
	return problems
}

func isLoopback(rawURL string) bool {
	u, err := url.Parse(rawURL)
	if err != nil {
		return false
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
