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

// place is where a value stands in a request. At depth 0 it is the request itself.
type place struct {
	path  string
	depth int
	// items counts those of the request's lists so far.
	items *int
}

func (p place) field(name string) place {
	return place{path: strings.TrimPrefix(p.path+"."+name, "."), depth: p.depth + 1, items: p.items}
}

func (p place) refuse(format string, args ...any) error {
	if p.depth == 0 {
		return apierr.New(apierr.InvalidRequest, "The request %s.", fmt.Sprintf(format, args...))
	}
	// The path can be the caller's own text, of any length.
	return apierr.Invalid(fmt.Sprintf("%.100s", p.path), format, args...)
}

// find looks a name up among an object's fields. Its refusal says what the caller may have meant.
func find(fields []protoreflect.FieldDescriptor, name string, object place) (protoreflect.FieldDescriptor, error) {
	for _, field := range fields {
		if string(field.Name()) == name {
			return field, nil
		}
	}
	at := object.field(name)
	if len(fields) == 0 {
		return nil, at.refuse("is not known; this takes no fields")
	}
	known := make([]string, len(fields))
	for i, field := range fields {
		known[i] = string(field.Name())
		if isObject(field) && field.Message().Fields().ByName(protoreflect.Name(name)) != nil {
			return nil, at.refuse("is not known here; it belongs at %s.%s", object.field(known[i]).path, name)
		}
	}
	return nil, at.refuse("is not known; the fields here are %s", strings.Join(known, ", "))
}

// malformed refuses text that is not JSON, or whose strings are not Unicode.
func malformed(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	var at place
	for token := range syntax.JSONPointer.Tokens() {
		if at.depth > maxDepth {
			break
		}
		if _, err := strconv.Atoi(token); err == nil {
			at = place{path: at.path + "[" + token + "]", depth: at.depth + 1}
		} else {
			at = at.field(token)
		}
	}
	return at.refuse("is not valid JSON: %v, at byte %d", syntax.Err, syntax.ByteOffset)
}
