package e2e_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/test/harness"
)

// callFromTypeScript makes calls with the official TypeScript client, which checks each result against its tool's schema.
func callFromTypeScript(t *testing.T, url, key string, calls ...object) []gjson.Result {
	t.Helper()
	encoded, err := json.Marshal(calls)
	require.NoError(t, err)
	client := exec.CommandContext(t.Context(), "node", "call.mjs", url, key, string(encoded))
	client.Dir, client.Stderr = filepath.Join(harness.Root(), "test", "typescript"), t.Output()
	output, err := client.Output()
	require.NoError(t, err, "`make test` installs Node.js and the client")
	results := gjson.ParseBytes(output).Array()
	require.Len(t, results, len(calls))
	return results
}

func TestTypeScriptClientReadsSuccessesErrorsAndHeldWrites(t *testing.T) {
	t.Parallel()
	hamlet := harness.StartDev(t, t.TempDir())
	results := callFromTypeScript(t, hamlet.URL+"/c/demo/mcp", hamlet.AgentKey,
		object{"name": "get_topic", "arguments": object{"topic_id": "how-do-i-rotate-an-agent-key"}},
		object{"name": "get_topic", "arguments": object{"topic_id": "nothing"}},
		object{"name": "suggest_answer", "arguments": object{"question": "Why?", "limit": 0}},
		object{"name": "create_topic", "arguments": object{"category": "general", "title": "A question", "content": "text"}},
	)

	assert.True(t, results[0].Get("structuredContent.topic.is_solved").Bool())
	assert.True(t, results[1].Get("isError").Bool())
	assert.Equal(t, "not_found", results[1].Get("structuredContent.code").Str)
	assert.Equal(t, "limit", results[2].Get("structuredContent.details.0.path").Str)
	assert.Equal(t, "approval_required", results[3].Get("structuredContent.code").Str)
	hamlet.Operator.OK("GET /communities/demo/approvals/"+results[3].Get("structuredContent.details.approval_id").Str, nil)
}
