// Package jsonwire is the JSON form of the API's messages, which REST and MCP share.
//
// Reading is forgiving where the meaning is plain, because models and their
// clients often send a value as a string. Whatever it refuses, it names.
package jsonwire

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// Encode renders every field of a response under its proto name. An unset
// message is null, and an unset `optional` field is left out.
func Encode(response proto.Message) ([]byte, error) {
	encoded, err := protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(response)
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", proto.MessageName(response), err)
	}
	// protojson varies its spaces from one build to the next, on purpose. It repeats no name, so none is looked for.
	return jsontext.AppendFormat(nil, encoded, jsontext.PreserveRawStrings(true), jsontext.AllowDuplicateNames(true))
}
