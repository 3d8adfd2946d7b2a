package mcpbridge

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/mcp"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/auth/authz"
)

// define returns the tool as tools/list shows it.
func (s server) define(t apischema.Tool) (mcp.Tool, error) {
	rule, err := authz.RuleOf(t.Method)
	if err != nil {
		return mcp.Tool{}, err
	}
	input, err := json.Marshal(apischema.Request(t.Method.Input(), s.impliedFields()...))
	if err != nil {
		return mcp.Tool{}, fmt.Errorf("encode the input schema: %w", err)
	}
	// Some clients validate error results against the output schema too, and throw on a mismatch.
	output, err := json.Marshal(&jsonschema.Schema{
		Type:  "object",
		AnyOf: []*jsonschema.Schema{apischema.Response(t.Method.Output()), toolErrorSchema()},
	})
	if err != nil {
		return mcp.Tool{}, fmt.Errorf("encode the output schema: %w", err)
	}
	return mcp.Tool{
		Name:            t.GetName(),
		Title:           t.GetTitle(),
		Description:     t.GetDescription() + permissionNote(rule),
		RawInputSchema:  input,
		RawOutputSchema: output,
		Annotations: mcp.ToolAnnotation{
			ReadOnlyHint:    new(rule.ReadOnly),
			IdempotentHint:  new(rule.ReadOnly),
			DestructiveHint: new(t.GetDestructive()),
			OpenWorldHint:   new(false),
		},
	}, nil
}

func (s server) impliedFields() []protoreflect.Name { return slices.Collect(maps.Keys(s.implied)) }

func permissionNote(rule authz.Rule) (note string) {
	if rule.Scope != "" {
		note += " Scope: " + strings.TrimSuffix(rule.Scope+" or "+rule.OrScope, " or ") + "."
	}
	if rule.Network && !rule.ReadOnly {
		note += " Needs a person's key."
	}
	if rule.Gated {
		note += " May answer approval_required: then do not send it again."
	}
	return note
}
