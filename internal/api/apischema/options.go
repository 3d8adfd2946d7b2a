package apischema

import (
	"cmp"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
)

// RuleOf returns an RPC's option `rule`, or nil.
func RuleOf(method protoreflect.MethodDescriptor) *apiv1.Rule {
	rule, _ := proto.GetExtension(method.Options(), apiv1.E_Rule).(*apiv1.Rule)
	return rule
}

// ToolOf returns an RPC's option `tool`, or nil.
func ToolOf(method protoreflect.MethodDescriptor) *apiv1.Tool {
	tool, _ := proto.GetExtension(method.Options(), apiv1.E_Tool).(*apiv1.Tool)
	return tool
}

// WriteKindOf returns an RPC's option `write_kind`, or nil.
func WriteKindOf(method protoreflect.MethodDescriptor) *apiv1.WriteKind {
	kind, _ := proto.GetExtension(method.Options(), apiv1.E_WriteKind).(*apiv1.WriteKind)
	return kind
}

// Tool is an MCP tool and its RPC.
type Tool struct {
	*apiv1.Tool
	Method protoreflect.MethodDescriptor
}

// CommunityTools lists the tools of each community's MCP server, by name.
func CommunityTools() []Tool { return tools(false) }

// NetworkTools lists the tools of the network's MCP server, by name.
func NetworkTools() []Tool { return tools(true) }

func tools(onNetwork bool) (tools []Tool) {
	for _, method := range Methods() {
		if tool := ToolOf(method); tool != nil && RuleOf(method).GetNetwork() == onNetwork {
			tools = append(tools, Tool{Tool: tool, Method: method})
		}
	}
	slices.SortFunc(tools, func(a, b Tool) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return tools
}

// WriteKinds has each kind of write that can be held, by its action. Callers must not change it.
var WriteKinds = sync.OnceValue(func() map[string]*apiv1.WriteKind {
	kinds := map[string]*apiv1.WriteKind{}
	for _, method := range Methods() {
		if kind := WriteKindOf(method); kind.GetLabel() != "" {
			kinds[kind.GetAction()] = kind
		}
	}
	return kinds
})

// Scopes lists the scopes that an agent can have, in order. Callers must not change it.
var Scopes = sync.OnceValue(func() []string { return scopes(false) })

// GatedScopes lists the scopes whose writes can wait for approval, in order. Callers must not change it.
var GatedScopes = sync.OnceValue(func() []string { return scopes(true) })

func scopes(onlyGated bool) (scopes []string) {
	for _, method := range Methods() {
		if rule := RuleOf(method); rule.GetScope() != "" && (rule.GetGated() || !onlyGated) {
			scopes = append(scopes, rule.GetScope())
		}
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}

// ChoicesOf lists the words that a kind of text may be, or returns nil if it may be anything.
func ChoicesOf(kind apiv1.Text) []string {
	switch kind {
	case apiv1.Text_TEXT_SCOPE:
		return Scopes()
	case apiv1.Text_TEXT_GATED_SCOPE:
		return GatedScopes()
	default:
		return nil
	}
}

// textKinds caches [TextKindOf], since options are slow to read.
var textKinds sync.Map

// TextKindOf returns a field's option `text`.
func TextKindOf(field protoreflect.FieldDescriptor) apiv1.Text {
	declared, known := textKinds.Load(field)
	if !known {
		declared = proto.GetExtension(field.Options(), apiv1.E_Text)
		textKinds.Store(field, declared)
	}
	kind, _ := declared.(apiv1.Text)
	return kind
}
