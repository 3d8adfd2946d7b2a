package jsonwire

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// DecodeForm reads an HTML form into request, as [Decode] reads JSON.
//
// A checkbox that is not ticked sends nothing, so a form sends an empty value before its checkboxes.
// That makes a list empty, and a boolean false. Of several values for any other field, the last counts.
func DecodeForm(form url.Values, request proto.Message) error {
	object := map[string]jsontext.Value{}
	for _, field := range Fields(request.ProtoReflect().Descriptor()) {
		name := string(field.Name())
		values := form[name]
		if len(values) == 0 {
			continue
		}
		var err error
		switch last := values[len(values)-1]; {
		case field.IsList():
			object[name], err = json.Marshal(slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" }))
		case field.Kind() == protoreflect.BoolKind:
			object[name], err = json.Marshal(cmp.Or(last, "false"))
		default:
			object[name], err = json.Marshal(last)
		}
		if err != nil {
			return apierr.Invalid(name, "must be valid UTF-8")
		}
	}
	encoded, err := json.Marshal(object)
	if err != nil {
		return err
	}
	return Decode(encoded, request)
}
