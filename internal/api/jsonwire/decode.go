package jsonwire

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
)

const (
	byteOrderMark = "\ufeff"

	// No valid request comes near these. They bound the work done before a service has seen the caller.
	maxDepth = 32
	maxItems = 25_000 // in all of a request's lists
)

// Decode reads a JSON object into request. No data at all is an empty object.
//
// A field that is already set came from the URL: the object may repeat it, but not
// contradict it. Hidden fields are rejected as unknown. If the request has an
// `update_mask`, it is set to the fields that the object gave.
func Decode(data []byte, request proto.Message, hidden ...protoreflect.Name) error {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	if len(data) == 0 {
		data = []byte("{}")
	}
	var object jsontext.Value
	if err := json.Unmarshal(data, &object); err != nil {
		return malformed(err)
	}
	message := request.ProtoReflect()
	given, err := decodeObject(message, unquote(object), position{items: new(int)}, hidden)
	if mask := message.Descriptor().Fields().ByName(updateMask); mask != nil {
		message.Set(mask, protoreflect.ValueOfMessage((&fieldmaskpb.FieldMask{Paths: given}).ProtoReflect()))
	}
	return err
}

// decodeObject returns the names of the fields to which it gave a value.
func decodeObject(
	message protoreflect.Message, object jsontext.Value, at position, hidden []protoreflect.Name,
) (given []string, err error) {
	if at.depth > maxDepth {
		return nil, at.invalid("is nested more than %d deep", maxDepth)
	}
	members, isObject := membersOf(object)
	if !isObject {
		return nil, at.invalid("must be a JSON object")
	}
	fields := Fields(message.Descriptor(), hidden...)
	for _, m := range members {
		field, err := find(fields, m.name, at)
		if err != nil {
			return nil, err
		}
		set, err := decodeField(message, field, m.value, at.field(m.name))
		if err != nil {
			return nil, err
		}
		if set {
			given = append(given, m.name)
		}
	}
	return given, nil
}

// decodeField reports whether it set the field. Null leaves it as it is.
func decodeField(message protoreflect.Message, field protoreflect.FieldDescriptor, raw jsontext.Value, at position) (set bool, err error) {
	if field.IsList() || !isText(field) {
		raw = unquote(raw)
	}
	if raw.Kind() == 'n' {
		return false, nil
	}
	if isOneItem := field.IsList() && isText(field) && raw.Kind() == '"'; isOneItem {
		raw = slices.Concat([]byte("["), raw, []byte("]"))
	}
	var value protoreflect.Value
	if field.IsList() {
		value, err = decodeList(message, field, raw, at)
	} else {
		value, err = decodeOne(message, field, raw, at)
	}
	if err != nil {
		return false, err
	}
	if oneof := field.ContainingOneof(); oneof != nil {
		if other := message.WhichOneof(oneof); other != nil && other != field {
			return false, at.invalid("cannot be given together with %s", other.Name())
		}
	}
	if message.Has(field) {
		if !value.Equal(message.Get(field)) && !value.Equal(protoreflect.ValueOfString("")) {
			return false, at.invalid("differs from the value in the URL")
		}
		return false, nil
	}
	message.Set(field, value)
	return true, nil
}

func decodeList(
	parent protoreflect.Message, field protoreflect.FieldDescriptor, raw jsontext.Value, at position,
) (protoreflect.Value, error) {
	items, isList := itemsOf(raw)
	if !isList {
		return protoreflect.Value{}, at.invalid("must be a list")
	}
	*at.items += len(items)
	if *at.items > maxItems {
		return protoreflect.Value{}, at.invalid("has too many items: a request's lists hold at most %d", maxItems)
	}
	list := parent.NewField(field)
	for i, item := range items {
		itemAt := at
		itemAt.path = fmt.Sprintf("%s[%d]", at.path, i)
		if !isText(field) {
			item = unquote(item)
		}
		if item.Kind() == 'n' {
			return protoreflect.Value{}, itemAt.invalid("must be %s", expected(field))
		}
		value, err := decodeOne(parent, field, item, itemAt)
		if err != nil {
			return protoreflect.Value{}, err
		}
		list.List().Append(value)
	}
	return list, nil
}

// decodeOne reads a field's value, or one item of it if it is a list.
func decodeOne(
	parent protoreflect.Message, field protoreflect.FieldDescriptor, raw jsontext.Value, at position,
) (protoreflect.Value, error) {
	if !isObject(field) {
		return decodeScalar(parent, field, raw, at)
	}
	value := parent.NewField(field)
	if field.IsList() {
		value = value.List().NewElement()
	}
	_, err := decodeObject(value.Message(), raw, at, nil)
	return value, err
}
