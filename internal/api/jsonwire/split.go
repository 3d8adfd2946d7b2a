package jsonwire

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

type member struct {
	name  string
	value jsontext.Value
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// membersOf splits valid JSON into its members, in order of name. Their values are not copied. Null has none.
func membersOf(object jsontext.Value) (members []member, isObject bool) {
	if object.Kind() != '{' {
		return nil, object.Kind() == 'n'
	}
	decoder, _ := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	// Repeated names have been refused already, and looking for them is slow.
	decoder.Reset(bytes.NewBuffer(object), jsontext.AllowDuplicateNames(true))
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() == '"' && len(members) <= maxItems {
		token, _ := decoder.ReadToken()
		name := token.String()
		var value jsontext.Value
		value, err = decoder.ReadValue()
		end := int(decoder.InputOffset())
		members = append(members, member{name, object[end-len(value) : end]})
	}
	slices.SortFunc(members, func(x, y member) int { return strings.Compare(x.name, y.name) })
	return members, err == nil
}

// itemsOf splits valid JSON into its items, and stops once there are too many. They are not copied.
func itemsOf(list jsontext.Value) (items []jsontext.Value, isList bool) {
	decoder, _ := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(list), jsontext.AllowDuplicateNames(true))
	_, err := decoder.ReadToken()
	for err == nil && list.Kind() == '[' && decoder.PeekKind() != ']' && len(items) <= maxItems {
		var item jsontext.Value
		item, err = decoder.ReadValue()
		end := int(decoder.InputOffset())
		items = append(items, list[end-len(item):end])
	}
	return items, err == nil && list.Kind() == '['
}
