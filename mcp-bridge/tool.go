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
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/auth/authz"
)

// tool is all that is written by hand. Its schemas, scope and annotations come from its RPC.
type tool struct {
	name        string
	title       string
	description string
	method      string // "/package.Service/Method"
	// waitField names the argument, if any, that lets a call wait for news.
	waitField protoreflect.Name
}

// findMethod looks up a gRPC method, "/package.Service/Method".
func findMethod(fullMethod string) (protoreflect.MethodDescriptor, error) {
	name := protoreflect.FullName(strings.ReplaceAll(strings.TrimPrefix(fullMethod, "/"), "/", "."))
	descriptor, _ := protoregistry.GlobalFiles.FindDescriptorByName(name)
	method, ok := descriptor.(protoreflect.MethodDescriptor)
	if !ok {
		return nil, fmt.Errorf("%s is not an RPC", name)
	}
	return method, nil
}

// define returns the tool as tools/list shows it.
func (s server) define(t tool, method protoreflect.MethodDescriptor) (mcp.Tool, error) {
	rule, err := authz.RuleOf(method)
	if err != nil {
		return mcp.Tool{}, err
	}
	input, err := json.Marshal(apischema.Request(method.Input(), s.impliedFields()...))
	if err != nil {
		return mcp.Tool{}, err
	}
	// Some clients check a refusal against the output schema too, and throw if it does not fit.
	output, err := json.Marshal(&jsonschema.Schema{
		Type:  "object",
		AnyOf: []*jsonschema.Schema{apischema.Response(method.Output()), refusalSchema()},
	})
	if err != nil {
		return mcp.Tool{}, err
	}
	return mcp.Tool{
		Name:            t.name,
		Title:           t.title,
		Description:     t.description + permissionNote(rule),
		RawInputSchema:  input,
		RawOutputSchema: output,
		Annotations: mcp.ToolAnnotation{
			ReadOnlyHint:    new(rule.ReadOnly),
			IdempotentHint:  new(rule.ReadOnly),
			DestructiveHint: new(false),
			OpenWorldHint:   new(false),
		},
	}, nil
}

func (s server) impliedFields() []protoreflect.Name { return slices.Collect(maps.Keys(s.implied)) }

func permissionNote(rule authz.Rule) (note string) {
	if rule.Scope != "" {
		note += " Needs the scope `" + rule.Scope + "`."
	}
	if rule.Network && !rule.ReadOnly {
		note += " Needs a person's key."
	}
	if rule.Gated {
		note += " A person may have to approve it first: the code `approval_required` means that it was accepted, so do not send it again."
	}
	return note
}
