package jsonwire

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// unquote returns the JSON that a string holds, and any other value as it is.
// An empty string holds null.
func unquote(raw jsontext.Value) jsontext.Value {
	var text string
	if raw.Kind() != '"' || json.Unmarshal(raw, &text) != nil {
		return raw
	}
	inner := jsontext.Value(strings.TrimSpace(text))
	switch {
	case len(inner) == 0:
		return jsontext.Value("null")
	case inner.IsValid():
		return inner
	default:
		return raw
	}
}

// decodeScalar decodes with protojson, one value at a time so that an error can name its field.
func decodeScalar(
	parent protoreflect.Message, field protoreflect.FieldDescriptor, raw jsontext.Value, at position,
) (protoreflect.Value, error) {
	if field.Kind() == protoreflect.BoolKind {
		// Also accept Python's "True" and a form's "1".
		if truth, err := strconv.ParseBool(strings.Trim(string(raw), `"`)); err == nil {
			return protoreflect.ValueOfBool(truth), nil
		}
	}
	// Fast path: strings and times are most of a large request, and need no scratch message.
	if field.Kind() == protoreflect.StringKind && raw.Kind() == '"' {
		if text, err := jsontext.AppendUnquote(nil, raw); err == nil {
			return protoreflect.ValueOfString(string(text)), nil
		}
	}
	if IsTime(field) && !field.IsList() {
		moment := parent.NewField(field)
		if protojson.Unmarshal(raw, moment.Message().Interface()) == nil {
			return moment, nil
		}
	}
	format := `{"%s":%s}`
	if field.IsList() {
		format = `{"%s":[%s]}`
	}
	scratch := parent.New()
	if protojson.Unmarshal(fmt.Appendf(nil, format, field.Name(), raw), scratch.Interface()) != nil {
		return protoreflect.Value{}, at.invalid("must be %s", expected(field))
	}
	if field.IsList() {
		return scratch.Get(field).List().Get(0), nil
	}
	return scratch.Get(field), nil
}

func expected(field protoreflect.FieldDescriptor) string {
	switch kind := Unwrap(field).Kind(); {
	case kind == protoreflect.StringKind:
		return "a string"
	case kind == protoreflect.BoolKind:
		return "true or false"
	case kind == protoreflect.Int32Kind:
		return "a whole number, no larger than 2147483647"
	case kind == protoreflect.Int64Kind:
		return "a whole number"
	case kind == protoreflect.DoubleKind:
		return "a number"
	case IsTime(field):
		return "a time such as 2026-01-31T09:00:00Z"
	case kind == protoreflect.MessageKind:
		return "a JSON object"
	default:
		return "a valid " + kind.String()
	}
}
