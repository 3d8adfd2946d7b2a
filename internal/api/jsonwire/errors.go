package jsonwire

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// position is a value's position in a request. Depth 0 is the request itself.
type position struct {
	path  string
	depth int
	// items counts the list items decoded so far in the whole request.
	items *int
}

func (p position) field(name string) position {
	return position{path: strings.TrimPrefix(p.path+"."+name, "."), depth: p.depth + 1, items: p.items}
}

func (p position) invalid(format string, args ...any) error {
	if p.depth == 0 {
		return apierr.New(apierr.InvalidRequest, "The request %s.", fmt.Sprintf(format, args...))
	}
	// The path can be the caller's own text, of any length.
	return apierr.Invalid(fmt.Sprintf("%.100s", p.path), format, args...)
}

// find looks a name up among an object's fields. Its error suggests what the caller may have meant.
func find(fields []protoreflect.FieldDescriptor, name string, object position) (protoreflect.FieldDescriptor, error) {
	for _, field := range fields {
		if string(field.Name()) == name {
			return field, nil
		}
	}
	at := object.field(name)
	if len(fields) == 0 {
		return nil, at.invalid("is not known; this takes no fields")
	}
	known := make([]string, len(fields))
	for i, field := range fields {
		known[i] = string(field.Name())
		if isObject(field) && field.Message().Fields().ByName(protoreflect.Name(name)) != nil {
			return nil, at.invalid("is not known here; it belongs at %s.%s", object.field(known[i]).path, name)
		}
	}
	return nil, at.invalid("is not known; the fields here are %s", strings.Join(known, ", "))
}

// malformed converts a JSON syntax or encoding error to an `invalid_request` error.
func malformed(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	var at position
	for token := range syntax.JSONPointer.Tokens() {
		if at.depth > maxDepth {
			break
		}
		if _, err := strconv.Atoi(token); err == nil {
			at = position{path: at.path + "[" + token + "]", depth: at.depth + 1}
		} else {
			at = at.field(token)
		}
	}
	return at.invalid("is not valid JSON: %v, at byte %d", syntax.Err, syntax.ByteOffset)
}
