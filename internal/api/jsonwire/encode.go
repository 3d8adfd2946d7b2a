// Package jsonwire is the JSON form of the API's messages, which REST and MCP share.
//
// Decoding is lenient where the meaning is clear, because models and their clients
// often send a value as a string. Every error names the field at fault.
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
	// protojson randomises its white space on purpose, so compact it. It never repeats a name, so that check is skipped.
	return jsontext.AppendFormat(nil, encoded, jsontext.PreserveRawStrings(true), jsontext.AllowDuplicateNames(true))
}
