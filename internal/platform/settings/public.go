package settings

import (
	"errors"
	"net/netip"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// placeholderSecret is the default of each secret in docker-compose.yml.
const placeholderSecret = "only-for-trying-it-out"

// isPublic reports whether other machines are meant to reach Hamlet.
func isPublic(environment Env) bool {
	site, err := siteURL(environment.Get("HAMLET_PUBLIC_URL"))
	return err == nil && !isLoopback(site)
}

// checkSafeInPublic refuses a value that is safe only while no other machine can reach Hamlet.
func checkSafeInPublic(format, value string) error {
	const placeholder = "the published placeholder, which is only for a public URL on loopback; "
	switch {
	case format == "secret" && value == placeholderSecret:
		return errors.New("is " + placeholder + "`openssl rand -hex 32` makes a secret")
	case format == "postgres" && passwordIn(value) == placeholderSecret:
		return errors.New("has as its password " + placeholder + "change it in Postgres, and under Compose in POSTGRES_PASSWORD")
	case format == "issuer" && strings.HasPrefix(strings.ToLower(value), "http:") && !isLoopback(value):
		return errors.New("must be https, or anyone on the network could read the client's secret and forge a sign-in")
	default:
		return nil
	}
}

func passwordIn(databaseURL string) string {
	config, err := pgconn.ParseConfig(databaseURL)
	if err != nil {
		return ""
	}
	return config.Password
}

func isLoopback(rawURL string) bool {
	u, ok := parseHTTP(rawURL)
	if !ok {
		return false
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
