package gateway_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestEveryFailureHasTheErrorShape(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	community := h.Community("demo")
	owner := as(h, community.Owner)
	locked := community.Topic(community.Owner, "Old news", "Closed.")
	h.Exec("UPDATE community.topics SET locked = true")
	statuses := map[apierr.Code]int{
		apierr.InvalidRequest: 400, apierr.Unauthenticated: 401, apierr.Forbidden: 403,
		apierr.NotFound: 404, apierr.Conflict: 409, apierr.Locked: 423,
	}

	const invalid = apierr.InvalidRequest
	for name, c := range map[string]struct {
		client               client
		method, target, body string
		code                 apierr.Code
		path, says           string
	}{
		"unknown route":              {owner, "GET", "/api/v1/nothing", "", apierr.NotFound, "", "no such route"},
		"another version of the API": {owner, "GET", "/api/v0/me", "", apierr.NotFound, "", "no such route"},
		"wrong method":               {owner, "DELETE", demo + "/search", "", invalid, "", "DELETE"},
		"POST to a GET route":        {owner, "POST", demo + "/search", "query=a", invalid, "", "POST"},

		"broken JSON":       {owner, "POST", demo + "/topics", `{"title": "a",`, invalid, "", "not valid JSON"},
		"a form":            {owner, "POST", demo + "/suggest", `question=a`, invalid, "", "not valid JSON"},
		"a list":            {owner, "POST", demo + "/suggest", `[]`, invalid, "", "JSON object"},
		"no body":           {owner, "POST", demo + "/suggest", ``, invalid, "question", "required"},
		"unknown field":     {owner, "POST", demo + "/topics", `{"body": "a"}`, invalid, "body", "content"},
		"wrong type":        {owner, "POST", demo + "/topics", `{"title": 5}`, invalid, "title", "string"},
		"NUL in the body":   {owner, "POST", demo + "/suggest", `{"question": "\u0000"}`, invalid, "question", "NUL"},
		"Latin-1 body":      {owner, "POST", demo + "/suggest", "{\"question\": \"caf\xe9\"}", invalid, "question", "UTF-8"},
		"body against path": {owner, "POST", demo + "/suggest", `{"community": "other"}`, invalid, "community", "URL"},
		"query with a body": {owner, "POST", demo + "/suggest?limit=3", `{"question": "a"}`, invalid, "", "JSON body"},
		"one byte too many": {owner, "POST", demo + "/suggest", strings.Repeat(" ", 1<<20+1), invalid, "", "1 MiB"},
		"far too large":     {owner, "POST", demo + "/suggest", strings.Repeat(" ", 8<<20), invalid, "", "1 MiB"},

		"unknown parameter":    {owner, "GET", demo + "/search?query=a&limit=5", "", invalid, "limit", "filters.limit"},
		"needless parameter":   {owner, "GET", "/api/v1/me?verbose=1", "", invalid, "verbose", "not known"},
		"parameter's type":     {owner, "GET", demo + "/search?query=a&filters.limit=x", "", invalid, "filters.limit", "whole number"},
		"parameter's range":    {owner, "GET", demo + "/search?query=a&filters.limit=0", "", invalid, "filters.limit", "50"},
		"NUL in the query":     {owner, "GET", demo + "/search?query=%00", "", invalid, "query", "NUL"},
		"Latin-1 query":        {owner, "GET", demo + "/search?query=caf%E9", "", invalid, "query", "UTF-8"},
		"bad escape, in query": {owner, "GET", demo + "/search?query=100%", "", invalid, "", "Percent-encode"},
		"huge query":           {owner, "GET", demo + "/search?query=" + strings.Repeat("a", 80<<10), "", invalid, "", "64 KiB"},

		"NUL in the path": {owner, "GET", demo + "/topics/%00", "", invalid, "topic_id", "NUL"},
		"Latin-1 path":    {owner, "GET", "/api/v1/communities/caf%E9", "", invalid, "community", "UTF-8"},
		"escaped slash":   {owner, "GET", demo + "%2Fcategories", "", apierr.NotFound, "", "no such community"},

		"no credential":   {client{url: h.URL}, "GET", "/api/v1/me", "", apierr.Unauthenticated, "", "Bearer"},
		"mistyped key":    {as(h, stacktest.Actor{Key: "hmlt_live_…"}), "GET", "/api/v1/me", "", apierr.Unauthenticated, "", ""},
		"beyond an agent": {as(h, community.TrustedAgent()), "GET", demo + "/agents", "", apierr.Forbidden, "", ""},
		"taken slug":      {owner, "POST", "/api/v1/communities", `{"slug": "demo"}`, apierr.Conflict, "", ""},
		"locked topic":    {owner, "POST", demo + "/topics/" + locked + "/replies", `{"content": "a"}`, apierr.Locked, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := c.client.send(t, c.method, c.target, c.body)
			assert.Equal(t, statuses[c.code], got.status)
			var body map[string]map[string]json.RawMessage
			require.NoError(t, json.Unmarshal([]byte(got.body), &body), got.body)
			require.Len(t, body, 1)
			failure := body["error"]
			require.Equal(t, []string{"code", "details", "message"}, slices.Sorted(maps.Keys(failure)))
			assert.Equal(t, `"`+string(c.code)+`"`, string(failure["code"]))
			assert.Contains(t, string(failure["message"]), c.says)

			if c.path == "" {
				assert.Equal(t, "null", string(failure["details"]))
				return
			}
			var violations []apierr.Violation
			require.NoError(t, json.Unmarshal(failure["details"], &violations))
			require.Len(t, violations, 1)
			assert.Equal(t, c.path, violations[0].Path)
		})
	}
}
