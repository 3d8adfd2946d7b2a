package api_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

// edit is a way to read a resource, and two different changes to it.
type edit struct {
	read, names   string
	first, second string
}

var edits = map[string]edit{
	"UpdateMe":        {"GetMe", ``, `"name": "One"`, `"name": "Two"`},
	"UpdateUser":      {"GetUser", `"id": "$account"`, `"deactivated": true`, `"operator": true`},
	"UpdateUserKey":   {"GetUserKey", `"id": "$userKey"`, `"expires_at": "$tomorrow"`, `"name": "Two"`},
	"UpdateAgentKey":  {"GetAgentKey", `"id": "$agent", "key_id": "$agentKey"`, `"expires_at": "$tomorrow"`, `"name": "Two"`},
	"UpdateCommunity": {"GetCommunity", ``, `"name": "One"`, `"description": "Two"`},
	"UpdateCategory":  {"GetCategory", `"slug": "${category.slug}"`, `"groups": ["${group.slug}"]`, `"description": "Two"`},
	"UpdateGroup":     {"GetGroup", `"slug": "${group.slug}"`, `"name": "One"`, `"name": "Two"`},
	"UpdateMember":    {"GetMember", `"user_id": "$newMember"`, `"role": "admin"`, `"role": "moderator"`},
	"PutMember":       {"GetMember", `"user_id": "$newMember"`, `"role": "admin"`, `"role": "moderator"`},
	"PutBan":          {"GetBan", `"user_id": "$ban"`, `"reason": "One"`, `"reason": "Two"`},
	"UpdateAgent":     {"GetAgent", `"id": "$agent"`, `"disabled": true`, `"name": "two"`},
	"UpdateTopic":     {"GetTopic", `"topic_id": "$topic"`, `"category": "support"`, `"title": "Two words"`},
	"UpdatePost":      {"GetPost", `"post_id": "$reply"`, `"content": "One"`, `"content": "Two"`},
	"UpdateArticle":   {"GetArticle", `"id": "$article"`, `"content": "One"`, `"title": "Two words"`},
	"UpdateWebhook":   {"GetWebhook", `"id": "$webhook"`, `"paused": true`, `"description": "Two"`},
}

func TestEveryUpdateRefusesAnOlderVersion(t *testing.T) {
	t.Parallel()
	s := newWorld(t).newScene("public")
	for name, method := range rpcs {
		if route, _ := apischema.RouteOf(method); route.Method == http.MethodPatch {
			assert.Contains(t, edits, name)
		}
	}
	for name, e := range edits {
		for via, invoke := range s.transportsFor(rpcs[name]) {
			s.run(name+" over "+via, func(t *testing.T) {
				clear(s.fixtures)
				request := func(fields ...string) string {
					return "{" + strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), ",") + "}"
				}
				read := func() string {
					fixture := s.do(e.read, "%s", request(e.names))
					return cmp.Or(fixture.Get("version").Str, fixture.Get("topic.version").Str)
				}
				send := func(change, version string) (string, error) {
					change = strings.NewReplacer("One", unique(), "Two", unique()).Replace(change)
					filled := s.fill(request(e.names, change, fmt.Sprintf(`"version": %q`, version)), s.founder)
					response, err := invoke(s.founder.Key, s.newCall(name, filled))
					return gjson.GetBytes(response, "version").Str, err
				}
				older := read()
				newer, err := send(e.first, older)
				require.NoError(t, err)
				assert.Equal(t, read(), newer, "an update returns the new version")
				_, err = send(e.second, older)
				stacktest.RequireCode(t, apierr.Conflict, err)
				assert.Equal(t, read(), newer)
				_, err = send(e.second, newer)
				require.NoError(t, err)
			})
		}
	}
}
