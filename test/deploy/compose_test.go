//go:build deploy

package deploy_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hamlet/hamlet/services/community"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/settings"
)

// compose returns the services, as Compose makes them with these variables.
func compose(t *testing.T, variables ...string) map[string]gjson.Result {
	t.Helper()
	file := write(t, filepath.Join(t.TempDir(), "env"), strings.Join(variables, "\n"))
	return gjson.Get(run(t, "docker-compose", "--env-file", file, "config", "--format", "json"), "services").Map()
}

func envOf(services map[string]gjson.Result, name component.Name) settings.Env {
	env := settings.Env{}
	for variable, value := range services[string(name)].Get("environment").Map() {
		env[variable] = value.Str
	}
	return env
}

func TestComposeGivesEachComponentItsSettingsAndPublishesOnlyTheGateway(t *testing.T) {
	t.Parallel()
	services := compose(t)
	for _, name := range component.All {
		assert.JSONEq(t, `["serve", "`+string(name)+`"]`, services[string(name)].Get("command").Raw)
		env := envOf(services, name)
		replica, err := stack.Configure(name, env)
		require.NoError(t, err, name)
		if name != component.Gateway {
			assert.Equal(t, string(name)+replica.Address(), env[name.AddressVariable()], "where the others look for it")
		}
	}
	config, err := settings.Load[community.Config](envOf(services, component.Community))
	require.NoError(t, err)
	assert.Equal(t, "invite", config.SignUp)
	assert.Equal(t, "operators", config.CommunityCreation)
	for name, service := range services {
		assert.Equal(t, name == "gateway", service.Get("ports").Exists(), name)
	}
}

func TestComposeNeedsRealSecretsBehindAPublicURL(t *testing.T) {
	t.Parallel()
	const public = "HAMLET_PUBLIC_URL=https://hamlet.example.com"
	_, err := stack.Configure(component.Webhook, envOf(compose(t, public), component.Webhook))
	secured := []string{public, "HAMLET_OIDC_ALLOWED_DOMAINS=example.com"}
	for _, secret := range []string{"HAMLET_SERVICE_TOKEN", "HAMLET_WEBHOOK_ENCRYPTION_KEY", "POSTGRES_PASSWORD"} {
		require.ErrorContains(t, err, secret)
		secured = append(secured, secret+"=0123456789abcdef")
	}

	services := compose(t, secured...)
	_, err = stack.Configure(component.Webhook, envOf(services, component.Webhook))
	require.NoError(t, err)
	s, err := settings.Load[community.Config](envOf(services, component.Community))
	require.NoError(t, err)
	assert.Equal(t, []string{"example.com"}, s.OIDCAllowedDomains)
}
