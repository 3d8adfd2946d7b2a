package mcpbridge_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

// rpcOf returns the RPC of one of a community's tools.
func rpcOf(tool string) protoreflect.MethodDescriptor {
	tools := apischema.CommunityTools()
	return tools[slices.IndexFunc(tools, func(t apischema.Tool) bool { return t.GetName() == tool })].Method
}

// world is a community in which a trusted agent has asked, and the owner has answered.
type world struct {
	*stacktest.Hamlet
	community    stacktest.Community
	agent        stacktest.Actor
	topic, reply string

	mcpURL        string
	outputSchemas map[string]*jsonschema.Resolved
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{Hamlet: stacktest.Start(t), outputSchemas: map[string]*jsonschema.Resolved{}}
	w.community = w.Community("demo")
	w.agent = w.community.TrustedAgent()
	w.topic = w.community.Topic(w.agent, "How do I rotate a certificate?", "The certificate of our proxy expires soon.")
	w.reply = w.community.Reply(w.community.Owner, w.topic, "Rotate the certificate by renewing it, then reload the proxy.")

	w.mcpURL = w.URL + "/c/demo/mcp"
	for _, tool := range listTools(t, w.mcpURL) {
		schema, err := tool.OutputSchema.Resolve(nil)
		require.NoError(t, err)
		w.outputSchemas[tool.Name] = schema
	}
	return w
}

// examples has the arguments of a call that succeeds, for the tools whose details are tested here. test/api covers every tool.
func (w *world) examples() map[string]object {
	return map[string]object{
		"search_community": {"query": "certificate"},
		"suggest_answer":   {"question": "How do I rotate a certificate?"},
		"get_topic":        {"topic_id": w.topic},
		"list_categories":  {},
		"get_user_context": {"user_id": w.agent.ID},
		"create_topic":     {"category": "support", "title": "Backups take hours", "content": "Can they be faster?"},
		"create_reply":     {"topic_id": w.topic, "content": "Thank you."},
		"mark_solution":    {"post_id": w.reply},
		"rate_answer":      {"post_id": w.reply, "rating": "helpful"},
		"flag_content":     {"post_id": w.reply, "reason": "spam"},
	}
}

// arguments returns a tool's example, with changes.
func (w *world) arguments(tool string, changes object) object {
	arguments := w.examples()[tool]
	maps.Copy(arguments, changes)
	return arguments
}
