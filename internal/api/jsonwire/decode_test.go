package jsonwire_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/jsonwire"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

// assertMessage compares a message with one written in protobuf's text format.
func assertMessage(t *testing.T, want string, got proto.Message) {
	t.Helper()
	wanted := got.ProtoReflect().New().Interface()
	require.NoError(t, prototext.Unmarshal([]byte(want), wanted))
	assert.Truef(t, proto.Equal(wanted, got), "got %v, want %v", got, wanted)
}

func assertRefused(t *testing.T, err error, path, message string) {
	t.Helper()
	require.Error(t, err)
	refusal := apierr.From(err)
	assert.Equal(t, apierr.InvalidRequest, refusal.Code)
	assert.Contains(t, refusal.Message, message)
	assert.Less(t, len(refusal.Message), 300)
	if path == "" {
		assert.Empty(t, refusal.Violations)
		return
	}
	require.Len(t, refusal.Violations, 1)
	assert.Equal(t, path, refusal.Violations[0].Path)
}

func TestDecodeTakesValuesAsClientsSendThem(t *testing.T) {
	t.Parallel()
	for sent, want := range map[string]string{
		``:                             ``,
		" \r\n":                        ``,
		`null`:                         ``,
		"\ufeff{\"query\":\"a\"}\r\n":  `query: "a"`,
		`"{\"query\":\"a\"}"`:          `query: "a"`,
		`{"query":null}`:               ``,
		`{"query":"\ud83e\udd14"}`:     `query: "🤔"`,
		`{"query":"{\"a\": 1}"}`:       `query: '{"a": 1}'`,
		`{"query":"null"}`:             `query: "null"`,
		`{"query":" \"a b\" "}`:        `query: ' "a b" '`,
		`{"filters":null}`:             ``,
		`{"filters":""}`:               ``,
		`{"filters":"null"}`:           ``,
		`{"filters":"{\"limit\": 5}"}`: `filters {limit: 5}`,
		`{"filters":{"limit":"5"}}`:    `filters {limit: 5}`,
		`{"filters":{"limit":" 5.0"}}`: `filters {limit: 5}`,
		`{"filters":{"limit":5.0}}`:    `filters {limit: 5}`,
		`{"filters":{"limit":0}}`:      `filters {limit: 0}`,
		`{"filters":{"limit":""}}`:     `filters {}`,

		`{"filters":{"solved_only":"true"}}`:          `filters {solved_only: true}`,
		`{"filters":{"solved_only":"True"}}`:          `filters {solved_only: true}`,
		`{"filters":{"solved_only":"false"}}`:         `filters {}`,
		`{"filters":{"source_types":"[\"kb\"]"}}`:     `filters {source_types: "kb"}`,
		`{"filters":{"source_types":["1", "", "2"]}}`: `filters {source_types: ["1", "", "2"]}`,
	} {
		t.Run(sent, func(t *testing.T) {
			t.Parallel()
			request := &searchv1.SearchRequest{}
			require.NoError(t, jsonwire.Decode([]byte(sent), request))
			assertMessage(t, want, request)
		})
	}
}

func TestDecodeNamesWhatItRefuses(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ sent, path, message string }{
		"not JSON":         {`query=a`, "", "not valid JSON"},
		"cut short":        {`{"query":"a"`, "", "not valid JSON"},
		"two documents":    {`{} {}`, "", "not valid JSON"},
		"not an object":    {`[]`, "", "must be a JSON object"},
		"repeated name":    {`{"query":"a","query":"b"}`, "query", "duplicate"},
		"invalid UTF-8":    {"{\"query\":\"caf\xe9\"}", "query", "invalid UTF-8"},
		"lone surrogate":   {`{"filters":{"source_types":["kb","\ud83e!"]}}`, "filters.source_types[1]", "surrogate"},
		"unknown":          {`{"q":"a"}`, "q", "the fields here are query, filters"},
		"unknown and null": {`{"q":null}`, "q", "is not known"},
		"misplaced":        {`{"limit":5}`, "limit", "belongs at filters.limit"},
		"camel case":       {`{"filters":{"solvedOnly":true}}`, "filters.solvedOnly", "solved_only"},
		"hidden":           {`{"community":"other"}`, "community", "is not known"},
		"very long name":   {`{"` + strings.Repeat("x", 5000) + `":1}`, strings.Repeat("x", 100), "is not known"},
		"number for text":  {`{"query":5}`, "query", "must be a string"},
		"text for object":  {`{"filters":"solved"}`, "filters", "must be a JSON object"},
		"fraction":         {`{"filters":{"limit":5.5}}`, "filters.limit", "whole number"},
		"too large":        {`{"filters":{"offset":1e10}}`, "filters.offset", "2147483647"},
		"word for number":  {`{"filters":"{\"limit\":\"five\"}"}`, "filters.limit", "whole number"},
		"word for truth":   {`{"filters":{"solved_only":"maybe"}}`, "filters.solved_only", "true or false"},
		"number for list":  {`{"filters":{"source_types":7}}`, "filters.source_types", "must be a list"},
		"endless list":     {`{"filters":{"source_types":[""` + strings.Repeat(`,""`, 25_000) + `]}}`, "filters.source_types", "too many"},
		"null in a list":   {`{"filters":{"source_types":["kb",null]}}`, "filters.source_types[1]", "must be a string"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assertRefused(t, jsonwire.Decode([]byte(c.sent), &searchv1.SearchRequest{}, "community"), c.path, c.message)
		})
	}
}

func TestDecodeIsBoundedOnDeepNesting(t *testing.T) {
	t.Parallel()
	err := jsonwire.Decode([]byte(`{"query":`+strings.Repeat("[", 1<<20)), &searchv1.SearchRequest{})
	assert.Less(t, len(err.Error()), 300)
	require.ErrorContains(t, err, "exceeded max depth")

	recursive := strings.Repeat(`{"nested_type":[`, 100) + strings.Repeat(`]}`, 100)
	require.ErrorContains(t, jsonwire.Decode([]byte(recursive), &descriptorpb.DescriptorProto{}), "nested more than 32 deep")
}

func TestDecodeReadsTimes(t *testing.T) {
	t.Parallel()
	request := &communityv1.CreateUserKeyRequest{}
	require.NoError(t, jsonwire.Decode([]byte(`{"expires_at":"1970-01-01T01:01:00+01:00"}`), request))
	assertMessage(t, `expires_at {seconds: 60}`, request)

	err := jsonwire.Decode([]byte(`{"expires_at":"31/01/2026"}`), &communityv1.CreateUserKeyRequest{})
	assertRefused(t, err, "expires_at", "such as 2026-01-31T09:00:00Z")
}

func TestDecodeDropsNeitherOfTwoAlternatives(t *testing.T) {
	t.Parallel()
	err := jsonwire.Decode([]byte(`{"records":[{"author":{}},{"author":{},"topic":{}}]}`), &communityv1.ImportRequest{})
	assertRefused(t, err, "records[1].topic", "together with author")
}

func TestDecodeFillsTheUpdateMask(t *testing.T) {
	t.Parallel()
	request := &communityv1.UpdateAgentRequest{Id: "7"}
	require.NoError(t, jsonwire.Decode([]byte(`{"id":"7","scopes":[],"disabled":false,"auto_approve":null}`), request))
	assertMessage(t, `id: "7" disabled: false update_mask {paths: ["disabled", "scopes"]}`, request)

	assertRefused(t, jsonwire.Decode([]byte(`{"update_mask":"scopes"}`), &communityv1.UpdateAgentRequest{}), "update_mask", "is not known")
}

func TestDecodeKeepsWhatTheURLSaid(t *testing.T) {
	t.Parallel()
	request := &communityv1.CreateReplyRequest{TopicId: "here"}
	require.NoError(t, jsonwire.Decode([]byte(`{"topic_id":""}`), request))
	assertMessage(t, `topic_id: "here"`, request)

	assertRefused(t, jsonwire.Decode([]byte(`{"topic_id":"elsewhere"}`), request), "topic_id", "differs")
}
