package stack_test

import (
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/gateway"
	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/services/community"
)

// validWith returns settings with which every component starts, and then the changes.
func validWith(changes settings.Env) settings.Env {
	env := settings.Env{
		"HAMLET_PUBLIC_URL":             "https://hamlet.example.com",
		"HAMLET_SERVICE_TOKEN":          "0123456789abcdef",
		"HAMLET_WEBHOOK_ENCRYPTION_KEY": "0123456789abcdef",
		"HAMLET_DATABASE_URL":           "postgres://db/hamlet",
		"HAMLET_NATS_URL":               "nats://queue:4222",
	}
	for _, name := range component.All {
		env[name.AddressVariable()] = string(name) + ":9090"
	}
	maps.Copy(env, changes)
	return env
}

func configureAll(changes settings.Env) error {
	var problems []error
	for _, name := range component.All {
		_, err := stack.Configure(name, validWith(changes))
		problems = append(problems, err)
	}
	return settings.Join(problems...)
}

// blamed lists the variables that an error's lines start with.
func blamed(err error) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^  (\w+)`).FindAllStringSubmatch(fmt.Sprint(err), -1) {
		names = append(names, match[1])
	}
	return names
}

func TestOneMessageNamesEveryWrongSetting(t *testing.T) {
	t.Parallel()
	_, err := stack.Configure(component.Community, validWith(settings.Env{
		"HAMLET_APPROVALS_ADDR": " ",
		"HAMLET_DATABASE_URL":   "postgres://hamlet:hunter2@db:port/hamlet",
		"HAMLET_NATS_URL":       "",
		"HAMLET_PUBLIC_URL":     "hamlet.example.com",
		"HAMLET_SERVICE_TOKEN":  "hunter2",
		"HAMLET_SIGNUP":         "closed",
	}))
	require.Error(t, err)
	assert.Equal(t, []string{
		"HAMLET_APPROVALS_ADDR", "HAMLET_DATABASE_URL", "HAMLET_NATS_URL", "HAMLET_PUBLIC_URL", "HAMLET_SERVICE_TOKEN", "HAMLET_SIGNUP",
	}, blamed(err))
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestEverySettingTakesItsDefaultAndIsDescribed(t *testing.T) {
	t.Parallel()
	for _, name := range component.All {
		for _, setting := range stack.Settings(name) {
			assert.NotEmpty(t, setting.Doc, setting.Name)
			if setting.Default != "" {
				assert.NoError(t, configureAll(settings.Env{setting.Name: setting.Default}), setting.Name)
			}
		}
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	env := validWith(settings.Env{
		"HAMLET_PUBLIC_URL":      "https://Hamlet.example.com/",
		"HAMLET_SERVICE_TOKEN":   "read from a secret's file\n",
		"HAMLET_SIGNUP":          "Open",
		"HAMLET_TRUSTED_PROXIES": "10.1.2.3/8, 192.0.2.1,",
	})
	node, err := settings.Load[rpc.Node](env)
	require.NoError(t, err)
	assert.EqualValues(t, "https://hamlet.example.com", node.PublicURL)
	assert.Equal(t, "read from a secret's file", node.ServiceToken)

	service, err := settings.Load[community.Config](env)
	require.NoError(t, err)
	assert.Equal(t, "open", service.SignUp)

	edge, err := settings.Load[gateway.Config](env)
	require.NoError(t, err)
	assert.Equal(t, []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("192.0.2.1/32")}, edge.TrustedProxies)
}

func TestSingleSignOnIsAllOrNothing(t *testing.T) {
	t.Parallel()
	env := settings.Env{"HAMLET_PASSWORD_SIGNIN": "False"}
	require.ErrorContains(t, configureAll(env), "HAMLET_PASSWORD_SIGNIN cannot be false")

	env["HAMLET_OIDC_ISSUER"] = "https://id.example.com/.well-known/openid-configuration"
	assert.Equal(t, []string{"HAMLET_OIDC_CLIENT_ID", "HAMLET_OIDC_CLIENT_SECRET", "HAMLET_OIDC_ISSUER"}, blamed(configureAll(env)))

	env["HAMLET_OIDC_ISSUER"] = "https://id.example.com/"
	env["HAMLET_OIDC_CLIENT_ID"] = "hamlet"
	env["HAMLET_OIDC_CLIENT_SECRET"] = "secret"
	config, err := settings.Load[community.Config](validWith(env))
	require.NoError(t, err)
	assert.Equal(t, "https://id.example.com/", config.OIDCIssuer)
	assert.False(t, config.PasswordSignIn)
}

func TestAllowedDomains(t *testing.T) {
	t.Parallel()
	const name = "HAMLET_OIDC_ALLOWED_DOMAINS"
	config, err := settings.Load[community.Config](validWith(settings.Env{name: " Example.COM , @eu.example.com. b\u00fccher.example,*,"}))
	require.NoError(t, err)
	assert.Equal(t, []string{"example.com", "eu.example.com", "xn--bcher-kva.example", "*"}, config.OIDCAllowedDomains)

	for _, wrong := range []string{
		"*.example.com", ".example.com", "@", "@*", "me@example.com", "https://example.com", "a.example;b.example",
	} {
		assert.ErrorContains(t, configureAll(settings.Env{name: wrong}), name, wrong)
	}
}

func TestWhatIsOnlyForATrialNeedsALoopbackURL(t *testing.T) {
	t.Parallel()
	const placeholder = "only-for-trying-it-out"
	refused := func(publicURL string) []string {
		return blamed(configureAll(settings.Env{
			"HAMLET_PUBLIC_URL":             publicURL,
			"HAMLET_SERVICE_TOKEN":          placeholder + "\n",
			"HAMLET_WEBHOOK_ENCRYPTION_KEY": placeholder,
			"HAMLET_DATABASE_URL":           "postgres://hamlet:" + placeholder + "@postgres/hamlet",
			"HAMLET_OIDC_ISSUER":            "http://id.example.com",
			"HAMLET_OIDC_CLIENT_ID":         "hamlet",
			"HAMLET_OIDC_CLIENT_SECRET":     "secret",
		}))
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
	minimums := map[component.Name]int{component.Community: 6, component.Search: 6, component.Approvals: 2, component.Webhook: 2}
	for name, minimum := range minimums {
		for size, refused := range map[int]bool{0: true, minimum - 1: true, minimum: false} {
			_, err := stack.Configure(name, validWith(settings.Env{"HAMLET_DATABASE_POOL_SIZE": fmt.Sprint(size)}))
			assert.Equal(t, refused, err != nil, "%s with %d: %v", name, size, err)
		}
	}
}

func TestHalfOfTLSIsRefused(t *testing.T) {
	t.Parallel()
	for want, env := range map[string]settings.Env{
		"HAMLET_TLS_KEY_FILE is required":   {"HAMLET_TLS_CERT_FILE": "stack.go"},
		"HAMLET_TLS_CERT_FILE is required":  {"HAMLET_TLS_CA_FILE": "stack.go"},
		"HAMLET_TLS_CA_FILE is required":    {"HAMLET_TLS_MUTUAL": "true"},
		"HAMLET_NATS_CERT_FILE is required": {"HAMLET_NATS_KEY_FILE": "stack.go"},
		"a file that can be read":           {"HAMLET_NATS_CREDS_FILE": "missing.creds"},
		"cannot be used":                    {"HAMLET_TLS_CERT_FILE": "stack.go", "HAMLET_TLS_KEY_FILE": "stack.go"},
	} {
		assert.ErrorContains(t, configureAll(env), want)
	}
}
