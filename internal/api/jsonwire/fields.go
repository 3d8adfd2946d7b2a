package jsonwire

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

const updateMask = "update_mask"

// Fields lists the fields that a message has in JSON, less the hidden ones.
func Fields(message protoreflect.MessageDescriptor, hidden ...protoreflect.Name) []protoreflect.FieldDescriptor {
	all := message.Fields()
	fields := make([]protoreflect.FieldDescriptor, 0, all.Len())
	for i := range all.Len() {
		if field := all.Get(i); field.Name() != updateMask && !slices.Contains(hidden, field.Name()) {
			fields = append(fields, field)
		}
	}
	return fields
}

// Unwrap returns the field inside a wrapper such as StringValue, and any other field as it is.
func Unwrap(field protoreflect.FieldDescriptor) protoreflect.FieldDescriptor {
	if message := field.Message(); message != nil && message.ParentFile().Path() == "google/protobuf/wrappers.proto" {
		return message.Fields().ByName("value")
	}
	return field
}

// IsTime reports whether the field's values are RFC 3339 times.
func IsTime(field protoreflect.FieldDescriptor) bool {
	return field.Message() != nil && field.Message().FullName() == "google.protobuf.Timestamp"
}

func isText(field protoreflect.FieldDescriptor) bool {
	return Unwrap(field).Kind() == protoreflect.StringKind
}

func isObject(field protoreflect.FieldDescriptor) bool {
	return Unwrap(field).Message() != nil && !IsTime(field) && !field.IsMap()
}
