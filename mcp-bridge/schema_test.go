package mcpbridge_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// checkGoldenFiles compares a server's tools with their files, so that a change to what agents see shows in a diff.
func checkGoldenFiles(t *testing.T, url, folder string) {
	t.Helper()
	listed := send(t, http.MethodPost, url, message("tools/list", "{}"), nil).result(t)
	var paths []string
	for _, tool := range parse[struct{ Tools []json.RawMessage }](t, listed).Tools {
		name := parse[listedTool](t, tool).Name
		var got bytes.Buffer
		require.NoError(t, json.Indent(&got, append(tool, '\n'), "", "  "))
		path := filepath.Join("testdata", folder, name+".json")
		paths = append(paths, path)
		if *update {
			require.NoError(t, os.WriteFile(path, got.Bytes(), 0o644))
		}
		want, err := os.ReadFile(path)
		require.NoError(t, err, "for a new tool, run `make snapshots`")
		assert.Equal(t, string(want), got.String(), "if the change is meant, run `make snapshots`")
	}
	files, err := filepath.Glob(filepath.Join("testdata", folder, "*"))
	require.NoError(t, err)
	assert.ElementsMatch(t, files, paths, "a tool that is released must stay")
}

func TestToolsList(t *testing.T) {
	t.Parallel()
	url := stacktest.Start(t).URL + "/c/any/mcp"

	t.Run("matches the golden files", func(t *testing.T) {
		t.Parallel()
		checkGoldenFiles(t, url, "community")
	})

	t.Run("has input schemas that every client takes", func(t *testing.T) {
		t.Parallel()
		for _, tool := range listTools(t, url) {
			schema := tool.InputSchema
			assert.Equal(t, "object", schema.Type, tool.Name)
			assert.NotNil(t, schema.Properties, tool.Name)
			assert.Empty(t, slices.Concat(schema.OneOf, schema.AnyOf, schema.AllOf), tool.Name)
			encoded, err := json.Marshal(schema)
			require.NoError(t, err)
			assert.NotContains(t, string(encoded), "$ref", tool.Name)
			assert.NotContains(t, schema.Properties, "community", tool.Name)
			for name, property := range schema.Properties {
				assert.NotEmpty(t, property.Description, "%s's %s has no comment in its proto", tool.Name, name)
			}
		}
	})

	t.Run("annotates those that only read", func(t *testing.T) {
		t.Parallel()
		for _, tool := range listTools(t, url) {
			reads := strings.HasSuffix(apischema.RuleOf(rpcOf(tool.Name)).GetScope(), ":read")
			want := map[string]bool{"readOnlyHint": reads, "idempotentHint": reads, "destructiveHint": apischema.ToolOf(rpcOf(tool.Name)).GetDestructive(), "openWorldHint": false}
			assert.Equal(t, want, tool.Annotations, tool.Name)
		}
	})
}

// Every conversation pays for these, and the budget is 2,500 tokens. Three tokenizers each took over 4.1 of these bytes to a token.
func TestToolsFitTheirBudget(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(filepath.Join("testdata", "community", "*.json"))
	require.NoError(t, err)
	require.Len(t, files, len(apischema.CommunityTools()))
	var size int
	for _, file := range files {
		golden, err := os.ReadFile(file)
		require.NoError(t, err)
		tool := parse[object](t, golden)
		size += len(encode(t, object{"name": tool["name"], "description": tool["description"], "inputSchema": tool["inputSchema"]}))
	}
	assert.LessOrEqual(t, size, 10_250)
}

func TestToolsListOfTheNetwork(t *testing.T) {
	t.Parallel()
	checkGoldenFiles(t, stacktest.Start(t).URL+"/mcp", "network")
}

func TestGuideTeachesEveryToolArgumentAndCode(t *testing.T) {
	t.Parallel()
	url := stacktest.Start(t).URL
	guide := string(send(t, http.MethodGet, url+"/llms.txt", "", nil).body)
	for _, tool := range append(listTools(t, url+"/mcp"), listTools(t, url+"/c/any/mcp")...) {
		_, section, found := strings.Cut(guide, "### "+tool.Name+"\n")
		require.True(t, found, tool.Name)
		section, _, _ = strings.Cut(section, "##")
		for argument := range tool.InputSchema.Properties {
			assert.Contains(t, section, "- `"+argument, tool.Name)
		}
	}
	for _, code := range apierr.Codes {
		assert.Regexp(t, "`"+string(code)+"` \\| \\d{3} \\| \\w", guide)
	}
	assert.Contains(t, guide, url+"/keys")
}
