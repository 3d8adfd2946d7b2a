package jsonwire

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// DecodeQuery reads a URL's query into request, as [Decode] reads JSON. A name
// such as `filters.limit` reaches into an object, and a list's name is repeated.
func DecodeQuery(query string, request proto.Message) error {
	parameters, err := url.ParseQuery(query)
	if err != nil {
		return apierr.New(apierr.InvalidRequest, "The query string cannot be read: %v. Percent-encode each value.", err)
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		values := slices.DeleteFunc(parameters[name], func(value string) bool { return value == "" })
		err := decodeParameter(request.ProtoReflect(), strings.ToValidUTF8(name, "\ufffd"), values, position{items: new(int)})
		if err != nil {
			return err
		}
	}
	return nil
}

func decodeParameter(message protoreflect.Message, name string, values []string, object position) error {
	name, rest, nested := strings.Cut(name, ".")
	field, err := find(Fields(message.Descriptor()), name, object)
	if err != nil {
		return err
	}
	at := object.field(name)
	var raw []byte
	switch {
	case nested && isObject(field) && !field.IsList():
		return decodeParameter(message.Mutable(field).Message(), rest, values, at)
	case nested:
		return at.field(rest).invalid("is not known; %s has no fields", at.path)
	case len(values) == 0:
		return nil
	case field.IsList():
		raw, err = json.Marshal(values)
	case len(values) == 1:
		raw, err = json.Marshal(values[0])
	default:
		return at.invalid("must be given only once")
	}
	if err != nil {
		return at.invalid("must be valid UTF-8")
	}
	_, err = decodeField(message, field, raw, at)
	return err
}
