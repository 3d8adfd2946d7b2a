package apischema

import (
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
		schema.Format, schema.MinLength = "uuid", nil
	case rules.GetEmail():
		schema.Format = "email"
	}
}
