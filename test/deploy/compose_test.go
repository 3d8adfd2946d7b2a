//go:build deploy

package deploy_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/platform/settings"
)

// compose returns the services, as Compose makes them with these variables.
func compose(t *testing.T, variables ...string) map[string]gjson.Result {
	t.Helper()
	file := write(t, filepath.Join(t.TempDir(), "env"), strings.Join(variables, "\n"))
	return gjson.Get(run(t, "docker-compose", "--env-file", file, "config", "--format", "json"), "services").Map()
}

func settingsOf(services map[string]gjson.Result, part settings.Part) (settings.Settings, error) {
	return settings.ForPart(part, func(name string) string { return services[string(part)].Get("environment." + name).Str })
}

func TestComposeGivesEachPartItsSettingsAndPublishesOnlyTheGateway(t *testing.T) {
	t.Parallel()
	services := compose(t)
	for _, part := range settings.Parts {
		assert.JSONEq(t, `["serve", "`+string(part)+`"]`, services[string(part)].Get("command").Raw)
		s, err := settingsOf(services, part)
		require.NoError(t, err, part)
		assert.False(t, s.OpenSignUp || s.OpenCreation, part)
		if part != settings.Gateway {
			assert.Equal(t, string(part)+s.Listen, s.Addresses[part], "where the others look for it")
		}
	}
	for name, service := range services {
		assert.Equal(t, name == "gateway", service.Get("ports").Exists(), name)
	}
}

func TestComposeNeedsRealSecretsBehindAPublicURL(t *testing.T) {
	t.Parallel()
	const public = "HAMLET_PUBLIC_URL=https://hamlet.example.com"
	_, err := settingsOf(compose(t, public), settings.Webhook)
	secured := []string{public, "HAMLET_OIDC_ALLOWED_DOMAINS=example.com"}
	for _, secret := range []string{"HAMLET_SERVICE_TOKEN", "HAMLET_WEBHOOK_ENCRYPTION_KEY", "POSTGRES_PASSWORD"} {
		require.ErrorContains(t, err, secret)
		secured = append(secured, secret+"=0123456789abcdef")
	}

	services := compose(t, secured...)
	_, err = settingsOf(services, settings.Webhook)
	require.NoError(t, err)
	s, err := settingsOf(services, settings.Community)
	require.NoError(t, err)
	assert.Equal(t, []string{"example.com"}, s.OIDCAllowedDomains)
}
