package settings_test

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/settings"
)

func environment(variables map[string]string) settings.Getenv {
	return func(name string) string { return variables[name] }
}

func TestOneMessageNamesEveryWrongSetting(t *testing.T) {
	t.Parallel()
	_, err := settings.ForPart(settings.Search, environment(map[string]string{
		"HAMLET_DATABASE_URL":    "postgres://hamlet:hunter2@db:port/hamlet",
		"HAMLET_NATS_URL":        "nats://queue:4222",
		"HAMLET_PUBLIC_URL":      "hamlet.example.com",
		"HAMLET_SERVICE_TOKEN":   "hunter2",
		"HAMLET_SIGNUP":          "closed",
		"HAMLET_TRUSTED_PROXIES": "10.0.0.0/8,office",
	}))
	require.Error(t, err)
	assert.Equal(t, []string{
		"HAMLET_COMMUNITY_ADDR", "HAMLET_DATABASE_URL", "HAMLET_PUBLIC_URL", "HAMLET_SERVICE_TOKEN", "HAMLET_SIGNUP", "HAMLET_TRUSTED_PROXIES",
	}, regexp.MustCompile(`HAMLET_\w+`).FindAllString(err.Error(), -1))
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	s, err := settings.ForDev(environment(map[string]string{
		"HAMLET_PUBLIC_URL":      "https://Hamlet.example.com/",
		"HAMLET_SERVICE_TOKEN":   "read from a secret's file\n",
		"HAMLET_SIGNUP":          "Invite",
		"HAMLET_TRUSTED_PROXIES": "10.1.2.3/8, 192.0.2.1,",
	}))
	require.NoError(t, err)
	assert.EqualValues(t, "https://hamlet.example.com", s.PublicURL)
	assert.Equal(t, "read from a secret's file", s.ServiceToken)
	assert.False(t, s.OpenSignUp)
	assert.True(t, s.OpenCreation)
	assert.Equal(t, []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("192.0.2.1/32")}, s.TrustedProxies)
}

func TestSingleSignOnIsAllOrNothing(t *testing.T) {
	t.Parallel()
	variables := map[string]string{"HAMLET_PASSWORD_SIGNIN": "False"}
	_, err := settings.ForDev(environment(variables))
	require.ErrorContains(t, err, "HAMLET_PASSWORD_SIGNIN cannot be false")

	variables["HAMLET_OIDC_ISSUER"] = "https://id.example.com/.well-known/openid-configuration"
	_, err = settings.ForDev(environment(variables))
	require.Error(t, err)
	assert.Equal(t, []string{"HAMLET_OIDC_CLIENT_ID", "HAMLET_OIDC_CLIENT_SECRET", "HAMLET_OIDC_ISSUER"}, regexp.MustCompile(`HAMLET_\w+`).FindAllString(err.Error(), -1))

	variables["HAMLET_OIDC_ISSUER"], variables["HAMLET_OIDC_CLIENT_ID"], variables["HAMLET_OIDC_CLIENT_SECRET"] = "https://id.example.com/", "hamlet", "secret"
	s, err := settings.ForDev(environment(variables))
	require.NoError(t, err)
	assert.Equal(t, "https://id.example.com/", s.OIDCIssuer)
	assert.True(t, s.NoPasswords)
}

func TestAllowedDomains(t *testing.T) {
	t.Parallel()
	const name = "HAMLET_OIDC_ALLOWED_DOMAINS"
	s, err := settings.ForDev(environment(map[string]string{name: " Example.COM , @eu.example.com. b\u00fccher.example,*,"}))
	require.NoError(t, err)
	assert.Equal(t, []string{"example.com", "eu.example.com", "xn--bcher-kva.example", "*"}, s.OIDCAllowedDomains)

	for _, wrong := range []string{"*.example.com", ".example.com", "@", "@*", "me@example.com", "https://example.com", "a.example;b.example"} {
		_, err := settings.ForDev(environment(map[string]string{name: wrong}))
		assert.ErrorContains(t, err, name, wrong)
	}
}

func TestWhatIsOnlyForATrialNeedsALoopbackURL(t *testing.T) {
	t.Parallel()
	const placeholder = "only-for-trying-it-out"
	refused := func(publicURL string) []string {
		_, err := settings.ForDev(environment(map[string]string{
			"HAMLET_PUBLIC_URL":             publicURL,
			"HAMLET_SERVICE_TOKEN":          placeholder + "\n",
			"HAMLET_WEBHOOK_ENCRYPTION_KEY": placeholder,
			"HAMLET_DATABASE_URL":           "postgres://hamlet:" + placeholder + "@postgres/hamlet",
			"HAMLET_OIDC_ISSUER":            "http://id.example.com",
			"HAMLET_OIDC_CLIENT_ID":         "hamlet",
			"HAMLET_OIDC_CLIENT_SECRET":     "secret",
		}))
		return regexp.MustCompile(`HAMLET_\w+`).FindAllString(fmt.Sprint(err), -1)
	}
	for _, loopback := range []string{
		"http://localhost:8080", "https://LOCALHOST", "http://qa.localhost", "http://127.0.0.2", "http://[::1]:80",
	} {
		assert.Empty(t, refused(loopback), loopback)
	}
	want := []string{"HAMLET_DATABASE_URL", "HAMLET_OIDC_ISSUER", "HAMLET_SERVICE_TOKEN", "HAMLET_WEBHOOK_ENCRYPTION_KEY"}
	for _, public := range []string{
		"https://example.com", "http://10.0.0.1", "http://0.0.0.0", "http://localhost.example", "http://127.0.0.1.example",
	} {
		assert.Equal(t, want, refused(public), public)
	}
}

func TestAPoolThatSlowWorkCouldFillIsRefused(t *testing.T) {
	t.Parallel()
	const name = "HAMLET_DATABASE_POOL_SIZE"
	for part, least := range map[settings.Part]int{settings.Community: 6, settings.Search: 6, settings.Approvals: 2, settings.Webhook: 2} {
		for size, refused := range map[int]bool{0: true, least - 1: true, least: false} {
			_, err := settings.ForPart(part, environment(map[string]string{name: fmt.Sprint(size)}))
			assert.Equal(t, refused, strings.Contains(err.Error(), name), "%s with %d", part, size)
		}
	}
}

func TestHalfOfTLSIsRefused(t *testing.T) {
	t.Parallel()
	for want, variables := range map[string]map[string]string{
		"HAMLET_TLS_KEY_FILE is required":   {"HAMLET_TLS_CERT_FILE": "settings.go"},
		"HAMLET_TLS_CERT_FILE is required":  {"HAMLET_TLS_CA_FILE": "settings.go"},
		"HAMLET_TLS_CA_FILE is required":    {"HAMLET_TLS_MUTUAL": "true"},
		"HAMLET_NATS_CERT_FILE is required": {"HAMLET_NATS_KEY_FILE": "settings.go"},
		"a file that can be read":           {"HAMLET_NATS_CREDS_FILE": "missing.creds"},
		"cannot be used":                    {"HAMLET_TLS_CERT_FILE": "settings.go", "HAMLET_TLS_KEY_FILE": "settings.go"},
	} {
		_, err := settings.ForDev(environment(variables))
		assert.ErrorContains(t, err, want)
	}
}
