//go:build deploy

package deploy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/services/community"
)

// compose returns the services, as Compose makes them with these variables in .env.
func compose(t *testing.T, variables ...string) map[string]gjson.Result {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, ".env"), strings.Join(variables, "\n"))
	// The shell's variables would take the place of those in the file.
	config := run(t, "env", "-i", "PATH="+os.Getenv("PATH"),
		"docker-compose", "--file", "docker-compose.yml", "--project-directory", dir, "config", "--format", "json")
	return gjson.Get(config, "services").Map()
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

func TestComposeGivesEachComponentWhatItReadsFromDotEnvAndNothingElse(t *testing.T) {
	t.Parallel()
	const fromFile = "from-the-file"
	variables := []string{"POSTGRES_PASSWORD=" + fromFile, "HAMLET_KEY=" + fromFile}
	reads := map[component.Name][]string{component.Search: {"HF_ENDPOINT", "HF_TOKEN", "HF_HUB_DOWNLOAD_TIMEOUT"}}
	for _, name := range component.All {
		// These are documented, and read by libraries.
		reads[name] = append(reads[name], "GOMEMLIMIT", "SSL_CERT_FILE", "OTEL_EXPORTER_OTLP_HEADERS", "OTEL_RESOURCE_ATTRIBUTES")
		for _, setting := range stack.Settings(name) {
			// Addresses are the compose file's to choose.
			if !strings.HasSuffix(setting.Name, "_ADDR") && !strings.HasSuffix(setting.Name, "_LISTEN") {
				reads[name] = append(reads[name], setting.Name)
			}
		}
		for _, variable := range reads[name] {
			variables = append(variables, variable+"="+fromFile)
		}
	}

	services := compose(t, variables...)
	given := func(name component.Name) (names []string) {
		for variable, value := range envOf(services, name) {
			if value == fromFile {
				names = append(names, variable)
			}
		}
		return names
	}
	for _, name := range component.All {
		assert.ElementsMatch(t, reads[name], given(name), name)
	}
	assert.ElementsMatch(t, []string{"HAMLET_DATABASE_URL", "SSL_CERT_FILE"}, given("migrate"))
}

func TestComposeGivesEveryComponentTheOtherServiceToken(t *testing.T) {
	t.Parallel()
	services := compose(t, "HAMLET_OTHER_SERVICE_TOKEN=next")
	for _, name := range component.All {
		assert.Equal(t, "next", envOf(services, name)["HAMLET_OTHER_SERVICE_TOKEN"], name)
	}
}
