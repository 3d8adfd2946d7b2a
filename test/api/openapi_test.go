package api_test

import (
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestOpenAPIDocument(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_PUBLIC_URL": "https://hamlet.example.com/"})
	served := fetchDocument(t, h.URL)
	document := gjson.ParseBytes(served)
	operations := map[string]gjson.Result{}
	for _, path := range document.Get("paths").Map() {
		for _, operation := range path.Map() {
			operations[operation.Get("operationId").Str] = operation
		}
	}

	t.Run("is valid OpenAPI 3.1", func(t *testing.T) {
		loaded, err := openapi3.NewLoader().LoadFromData(served)
		require.NoError(t, err)
		require.NoError(t, loaded.Validate(t.Context()))
		assert.Equal(t, "3.1.0", document.Get("openapi").Str)
		assert.Equal(t, "https://hamlet.example.com", document.Get("servers.0.url").Str)
	})
	t.Run("agrees with the table", func(t *testing.T) {
		for _, r := range table {
			operation, described := operations[r.rpc]
			assert.Equal(t, !r.policy.internal && !r.policy.network, described, r.rpc)
			if described {
				assert.Contains(t, operation.Get("description").Str, r.policy.scope, r.rpc)
				assert.Equal(t, r.policy.inPublic(nobody) != apierr.Unauthenticated, operation.Get("security.1").Raw == "{}",
					"whether %s needs no credential", r.rpc)
			}
		}
	})
	t.Run("says who may call", func(t *testing.T) {
		assert.Contains(t, operations["CreateGroup"].Get("description").Str, "Needs at least the role `admin`. Agents may not call it.")
		assert.True(t, operations["CreateTopic"].Get("responses.202").Exists())
		assert.False(t, operations["FlagContent"].Get("responses.202").Exists())
	})
	t.Run("puts each field in one place", func(t *testing.T) {
		assert.JSONEq(t, `["name", "role", "scopes", "auto_approve", "disabled", "version"]`,
			document.Get("components.schemas.UpdateAgentRequest.properties.@keys").Raw)
		assert.JSONEq(t, `["community", "id"]`, operations["UpdateAgent"].Get(`parameters.#(in=="path")#.name`).Raw)
		assert.JSONEq(t,
			`["query", "filters.source_types", "filters.category", "filters.solved_only",
				"filters.since", "filters.limit", "filters.offset", "filters.tags"]`,
			operations["Search"].Get(`parameters.#(in=="query")#.name`).Raw)
	})
}

// The table's calls cover the other error codes.
func TestRareErrorsMatchTheOpenAPIDocument(t *testing.T) {
	t.Parallel()
	s := newFounderScene(t, settings.Env{"HAMLET_READS_PER_MINUTE": "2"}) // Looking up the founder uses one read.
	s.do("UpdateTopic", `{"topic_id": "$topic", "locked": true}`)
	for _, refused := range []struct {
		rpc, request string
		want         apierr.Code
	}{
		{"CreateTopic", `{"title": "No"}`, apierr.InvalidRequest},
		{"CreateCategory", `{"slug": "general"}`, apierr.Conflict},
		{"CreateReply", `{"topic_id": "$topic", "content": "Too late."}`, apierr.Locked},
		{"GetMe", `{}`, allowed},
		{"GetMe", `{}`, apierr.RateLimited},
	} {
		_, err := s.rest(s.founder.Key, s.newCall(refused.rpc, s.fill(refused.request, s.founder)))
		assert.Equal(t, refused.want, decision(err), "%s: %v", refused.rpc, err)
	}
}

func TestTheValidatorNoticesAWrongResponse(t *testing.T) {
	t.Parallel()
	s := newFounderScene(t)
	for _, wrong := range []struct{ name, rpc, request, from, to string }{
		{"an undocumented field", "GetMe", `{}`, `"name":`, `"extra":1,"name":`},
		{"the same, within a nullable object", "GetTopic", `{"topic_id": "$topic"}`, `"locked":`, `"extra":1,"locked":`},
		{"the same, in an error", "GetPost", `{"post_id": "x"}`, `"path":`, `"extra":1,"path":`},
		{"the same, in a line of an export", "Export", `{}`, `"end":`, `"extra":1,"end":`},
		{"a missing field", "GetTopic", `{"topic_id": "$topic"}`, `"solution_post_id":null,`, ``},
		{"a wrong null", "GetTopic", `{"topic_id": "$topic"}`, `"locked":false`, `"locked":null`},
		{"null for what is left out", "ListUserKeys", `{}`, `"prefix":`, `"key":null,"prefix":`},
		{"an invalid time", "GetMe", `{}`, `"created_at":"`, `"created_at":"at `},
	} {
		response, body := s.exchange(s.newRequest(s.founder.Key, s.newCall(wrong.rpc, s.fill(wrong.request, s.founder))))
		require.NoError(t, s.validator.checkResponse(response, body), wrong.name)
		require.Error(t, s.validator.checkResponse(response, []byte(strings.Replace(string(body), wrong.from, wrong.to, 1))), wrong.name)
		response.Header.Del("x-request-id")
		require.Error(t, s.validator.checkResponse(response, body), "no request id")
	}
}

// newFounderScene creates a community whose only member is the founder.
func newFounderScene(t *testing.T, overrides ...settings.Env) *scene {
	t.Helper()
	s := &scene{world: newEmptyWorld(t, overrides...), slug: unique(), fixtures: map[string]gjson.Result{}}
	s.do("CreateCommunity", `{"slug": %q, "visibility": "public"}`, s.slug)
	return s
}
