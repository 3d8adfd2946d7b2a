package jsonwire_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/jsonwire"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func TestDecodeQuery(t *testing.T) {
	t.Parallel()
	for sent, want := range map[string]string{
		``:                               ``,
		`query=c%2B%2B+%22a+b%22`:        `query: 'c++ "a b"'`,
		`query=127`:                      `query: "127"`,
		`query=&filters.limit=`:          `filters {}`,
		`filters.limit=5`:                `filters {limit: 5}`,
		`filters.solved_only=True`:       `filters {solved_only: true}`,
		`filters={"limit":5}&query=true`: `query: "true" filters {limit: 5}`,

		`filters.source_types=kb&filters.source_types=post`: `filters {source_types: ["kb", "post"]}`,
	} {
		t.Run(sent, func(t *testing.T) {
			t.Parallel()
			request := &searchv1.SearchRequest{}
			require.NoError(t, jsonwire.DecodeQuery(sent, request))
			assertMessage(t, want, request)
		})
	}
}

func TestDecodeQueryNamesWhatItRefuses(t *testing.T) {
	t.Parallel()
	for sent, c := range map[string]struct{ path, message string }{
		`q=a`:                   {"q", "is not known"},
		`limit=5`:               {"limit", "belongs at filters.limit"},
		`filters.colour=`:       {"filters.colour", "is not known"},
		`query.text=a`:          {"query.text", "query has no fields"},
		`caf%E9=a`:              {"caf\ufffd", "is not known"},
		`filters.limit=five`:    {"filters.limit", "whole number"},
		`filters.solved_only=2`: {"filters.solved_only", "true or false"},
		`query=a&query=b`:       {"query", "only once"},
		`query=caf%E9`:          {"query", "valid UTF-8"},
		`community=other`:       {"community", "differs"},
		`query=100%`:            {"", "Percent-encode"},
		`query=a;b`:             {"", "Percent-encode"},
	} {
		t.Run(sent, func(t *testing.T) {
			t.Parallel()
			assertRefused(t, jsonwire.DecodeQuery(sent, &searchv1.SearchRequest{Community: "demo"}), c.path, c.message)
		})
	}
}
