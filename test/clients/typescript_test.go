package clients_test

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/test/harness"
)

// node runs a script with the Node.js that `make test-all` installs, and returns what it prints.
func node(t *testing.T, args ...string) []byte {
	t.Helper()
	script := exec.CommandContext(t.Context(), filepath.Join(harness.Root(), ".bin", "node"), args...)
	script.Stderr = t.Output()
	output, err := script.Output()
	require.NoError(t, err, "`make test-all` installs Node.js and the packages\n%s", output)
	return output
}

// documentedSettings is the manual's client configuration for a server, with the address and the key filled in as a reader would.
func documentedSettings(t *testing.T, name, url, key string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "agents.md"))
	require.NoError(t, err)
	configuration := regexp.MustCompile(`(?s)\{\s*"mcpServers": \{\s*"` + name + `".*?\n\}`).FindString(string(text))
	configuration = regexp.MustCompile(`https?://[^/]+`).ReplaceAllString(configuration, url)
	return regexp.MustCompile(`hmlt_[a-z]+_[^"]*`).ReplaceAllString(configuration, key)
}

func TestTypeScriptClientWithTheDocumentedSettings(t *testing.T) {
	t.Parallel()
	hamlet := harness.StartDev(t, t.TempDir())
	question := object{"title": "A question", "content": "text"}
	with := func(name, value string) object {
		arguments := maps.Clone(question)
		arguments[name] = value
		return arguments
	}
	for name, server := range map[string]struct {
		key, suggest, write string
		arguments           object
	}{
		"hamlet":         {hamlet.AgentKey, "suggest_answer", "create_topic", with("category", "general")},
		"hamlet-network": {hamlet.Operator.OK("POST /keys", nil).Get("key").Str, "find_answer", "ask", with("community", "demo")},
	} {
		calls, err := json.Marshal([]object{
			{"name": server.suggest, "arguments": object{"question": "How do I rotate an agent key?"}},
			{"name": server.suggest, "arguments": object{"question": "Why?", "limit": 0}},
			{"name": server.write, "arguments": server.arguments},
		})
		require.NoError(t, err)
		results := gjson.ParseBytes(node(t, "call.mjs", documentedSettings(t, name, hamlet.URL, server.key), string(calls)))

		assert.True(t, results.Get("0.structuredContent.should_deflect").Bool(), name)
		assert.JSONEq(t, `[true, "invalid_request", "limit"]`,
			results.Get("1.[isError,structuredContent.code,structuredContent.details.0.path]").Raw, name)
		assert.Equal(t, "approval_required", results.Get("2.structuredContent.code").Str, name)
		hamlet.Operator.OK("GET /communities/demo/approvals/"+results.Get("2.structuredContent.details.approval_id").Str, nil)
	}
}

func TestOfficialConformanceScenarios(t *testing.T) {
	t.Parallel()
	hamlet := harness.StartDev(t, t.TempDir())
	// The other scenarios call tools, prompts and resources that only the suite's own example server has.
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "dns-rebinding-protection"} {
		for _, path := range []string{"/mcp", "/c/demo/mcp"} {
			output := node(t, "node_modules/.bin/conformance", "server", "--url", hamlet.URL+path, "--scenario", scenario)
			assert.Regexp(t, `Passed: [1-9]\d*/\d+, 0 failed`, string(output), "%s at %s", scenario, path)
		}
	}
}
