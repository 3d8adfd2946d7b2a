// Package apischema describes the API's messages in JSON Schema, from their
// fields, rules and comments, so that no schema is written by hand.
//
// [Request] and [Response] inline everything, because many MCP clients do not
// follow $ref. [Components] names each message, as OpenAPI's tools prefer.
package apischema

import (
	"cmp"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/jsonwire"
)

// Request describes what [jsonwire.Decode] takes, with the rules that the service will apply.
func Request(message protoreflect.MessageDescriptor, hidden ...protoreflect.Name) *jsonschema.Schema {
	return request(message, hidden, func(nested protoreflect.MessageDescriptor) *jsonschema.Schema { return Request(nested) })
}

// Response describes what [jsonwire.Encode] gives. It admits other fields, so that
// a client holding an older schema still accepts a newer server's results.
func Response(message protoreflect.MessageDescriptor) *jsonschema.Schema {
	return response(message, Response)
}

func request(message protoreflect.MessageDescriptor, hidden []protoreflect.Name, nested objectDescriber) *jsonschema.Schema {
	schema := emptyObject()
	schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	for _, field := range jsonwire.Fields(message, hidden...) {
		property := describe(field, nested)
		rules := rulesOf(field)
		constrain(property, rules)
		for _, word := range ChoicesOf(TextKindOf(field)) {
			item := cmp.Or(property.Items, property)
			item.Enum = append(item.Enum, word)
		}
		addProperty(schema, field, property, rules.GetRequired() || rules.GetRepeated().GetMinItems() > 0)
	}
	return schema
}

func response(message protoreflect.MessageDescriptor, nested objectDescriber) *jsonschema.Schema {
	schema := emptyObject()
	for _, field := range jsonwire.Fields(message) {
		property := describe(field, nested)
		alwaysSent := field.ContainingOneof() == nil
		if alwaysSent && field.HasPresence() {
			property = orNull(property)
		}
		addProperty(schema, field, property, alwaysSent)
	}
	return schema
}

func orNull(schema *jsonschema.Schema) *jsonschema.Schema {
	if schema.Ref != "" {
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{schema, {Type: "null"}}}
	}
	schema.Types = []string{schema.Type, "null"}
	schema.Type = ""
	return schema
}

func emptyObject() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
}

func addProperty(object *jsonschema.Schema, field protoreflect.FieldDescriptor, property *jsonschema.Schema, required bool) {
	name := string(field.Name())
	property.Description = Comment(field)
	object.Properties[name] = property
	object.PropertyOrder = append(object.PropertyOrder, name)
	if required {
		object.Required = append(object.Required, name)
	}
}

type objectDescriber func(protoreflect.MessageDescriptor) *jsonschema.Schema

func describe(field protoreflect.FieldDescriptor, object objectDescriber) *jsonschema.Schema {
	switch {
	case field.IsMap():
		return &jsonschema.Schema{Type: "object", AdditionalProperties: describeOne(field.MapValue(), object)}
	case field.IsList():
		return &jsonschema.Schema{Type: "array", Items: describeOne(field, object)}
	default:
		return describeOne(field, object)
	}
}

func describeOne(field protoreflect.FieldDescriptor, object objectDescriber) *jsonschema.Schema {
	if jsonwire.IsTime(field) {
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	}
	switch jsonwire.Unwrap(field).Kind() {
	case protoreflect.MessageKind:
		return object(field.Message())
	case protoreflect.BoolKind:
		return &jsonschema.Schema{Type: "boolean"}
	case protoreflect.Int32Kind, protoreflect.Uint32Kind:
		return &jsonschema.Schema{Type: "integer"}
	case protoreflect.DoubleKind, protoreflect.FloatKind:
		return &jsonschema.Schema{Type: "number"}
	case protoreflect.Int64Kind:
		return &jsonschema.Schema{Type: "string", Format: "int64", Pattern: "^-?[0-9]+$"}
	default: // Bytes and enumerations are strings too.
		return &jsonschema.Schema{Type: "string"}
	}
}
