//go:build deploy

package deploy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/settings"
)

func TestComposeGivesEachPartItsSettingsAndPublishesOnlyTheGateway(t *testing.T) {
	t.Parallel()
	services := gjson.Get(run(t, "docker-compose", "config", "--format", "json"), "services").Map()
	for _, part := range settings.Parts {
		service := services[string(part)]
		assert.JSONEq(t, `["serve", "`+string(part)+`"]`, service.Get("command").Raw)
		s, err := settings.ForPart(part, func(name string) string { return service.Get("environment." + name).Str })
		require.NoError(t, err, part)
		if part != settings.Gateway {
			assert.Equal(t, string(part)+s.Listen, s.Addresses[part], "where the others look for it")
		}
	}
	for name, service := range services {
		assert.Equal(t, name == "gateway", service.Get("ports").Exists(), name)
	}
}
