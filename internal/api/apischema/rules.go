package apischema

import (
	"strings"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

func rulesOf(field protoreflect.FieldDescriptor) *validate.FieldRules {
	rules, _ := proto.GetExtension(field.Options(), validate.E_Field).(*validate.FieldRules)
	return rules
}

// constrain restates a field's rules in its schema. The service enforces them all, restated or not.
func constrain(schema *jsonschema.Schema, rules *validate.FieldRules) {
	if rules.GetRequired() && schema.Type == "string" {
		schema.MinLength = new(1)
	}
	if text := rules.GetString(); text != nil {
		constrainString(schema, text)
	}
	if rules.GetInt32().HasGte() {
		schema.Minimum = new(float64(rules.GetInt32().GetGte()))
	}
	if rules.GetInt32().HasLte() {
		schema.Maximum = new(float64(rules.GetInt32().GetLte()))
	}
	if rules.GetRepeated().HasMinItems() {
		schema.MinItems = new(int(rules.GetRepeated().GetMinItems()))
	}
	if rules.GetRepeated().HasMaxItems() {
		schema.MaxItems = new(int(rules.GetRepeated().GetMaxItems()))
	}
	if rules.GetRepeated().HasItems() {
		constrain(schema.Items, rules.GetRepeated().GetItems())
	}
}

func constrainString(schema *jsonschema.Schema, rules *validate.StringRules) {
	if rules.HasMinLen() {
		schema.MinLength = new(int(rules.GetMinLen()))
	}
	if rules.HasMaxLen() {
		schema.MaxLength = new(int(rules.GetMaxLen()))
	}
	schema.Pattern = rules.GetPattern()
	for _, word := range rules.GetIn() {
		schema.Enum = append(schema.Enum, word)
	}
	switch {
	case rules.GetUuid():
		schema.Format = "uuid"
		schema.MinLength = nil
	case rules.GetEmail():
		schema.Format = "email"
	}
}

// explain adds to a description the rules for which JSON Schema has no keyword.
func explain(schema *jsonschema.Schema, rules *validate.FieldRules) {
	sentences := []string{schema.Description}
	for _, rule := range rules.GetCel() {
		sentences = append(sentences, "It "+rule.GetMessage()+".")
	}
	if rules.GetTimestamp().GetGtNow() {
		sentences = append(sentences, "It must be in the future.")
	}
	schema.Description = strings.TrimSpace(strings.Join(sentences, " "))
}

// choices returns a schema for each oneof: a set of fields of which a request may give only one.
func choices(message protoreflect.MessageDescriptor) (schemas []*jsonschema.Schema) {
	for i := range message.Oneofs().Len() {
		oneof := message.Oneofs().Get(i)
		if oneof.IsSynthetic() {
			continue
		}
		names := make([]string, oneof.Fields().Len())
		for j := range names {
			names[j] = string(oneof.Fields().Get(j).Name())
		}
		rules, _ := proto.GetExtension(oneof.Options(), validate.E_Oneof).(*validate.OneofRules)
		schemas = append(schemas, choice(names, rules.GetRequired()))
	}
	rules, _ := proto.GetExtension(message.Options(), validate.E_Message).(*validate.MessageRules)
	for _, oneof := range rules.GetOneof() {
		schemas = append(schemas, choice(oneof.GetFields(), oneof.GetRequired()))
	}
	return schemas
}

func choice(names []string, required bool) *jsonschema.Schema {
	schema := &jsonschema.Schema{}
	for _, name := range names {
		schema.OneOf = append(schema.OneOf, &jsonschema.Schema{Required: []string{name}})
	}
	if !required {
		schema.OneOf = append(schema.OneOf, &jsonschema.Schema{Not: &jsonschema.Schema{AnyOf: schema.CloneSchemas().OneOf}})
	}
	return schema
}
