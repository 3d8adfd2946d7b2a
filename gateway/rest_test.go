package gateway_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	hamletproto "github.com/hamlet/hamlet/proto"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

const demo = "/api/v1/communities/demo"

type client struct {
	url     string
	headers map[string]string
}

func as(h *stacktest.Hamlet, actor stacktest.Actor) client {
	return client{h.URL, map[string]string{"Authorization": "Bearer " + actor.Key}}
}

type response struct {
	status int
	header http.Header
	body   string
}

// send behaves like `curl -d`: the target is sent unescaped, and the body has a form's content type.
func (c client) send(t *testing.T, method, target, body string) response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, c.url, strings.NewReader(body))
	require.NoError(t, err)
	request.URL.Opaque, request.Close = target, true
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	received, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer received.Body.Close()
	read, err := io.ReadAll(received.Body)
	require.NoError(t, err)
	require.Len(t, received.Header.Values("X-Request-Id"), 1)
	require.Equal(t, "application/json", received.Header.Get("Content-Type"))
	return response{received.StatusCode, received.Header, string(read)}
}

// field returns one field of a successful response, as JSON.
func (r response) field(t *testing.T, name string) string {
	t.Helper()
	require.Equal(t, http.StatusOK, r.status, r.body)
	var fields map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(r.body), &fields))
	return string(fields[name])
}

func TestEveryDeclaredRouteReachesItsRPC(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	files := &descriptorpb.FileDescriptorSet{}
	require.NoError(t, proto.Unmarshal(hamletproto.DescriptorSet, files))
	routes := 0
	for _, file := range files.GetFile() {
		for _, service := range file.GetService() {
			for _, method := range service.GetMethod() {
				verb, path := routeOf(method)
				if path == "" {
					continue
				}
				routes++
				id := client{url: h.URL}.send(t, verb, path, "").header.Get("X-Request-Id")
				rpc := service.GetName() + "/" + method.GetName()
				assert.Truef(t, regexp.MustCompile(rpc+`","transport":"rest".*"request_id":"`+id).MatchString(h.Log.String()),
					"%s %s did not reach %s", verb, path, rpc)
			}
		}
	}
	assert.NotZero(t, routes)
}

func routeOf(method *descriptorpb.MethodDescriptorProto) (verb, path string) {
	rule, _ := proto.GetExtension(method.GetOptions(), annotations.E_Http).(*annotations.HttpRule)
	rule.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if field.ContainingOneof() != nil {
			verb, path = strings.ToUpper(string(field.Name())), strings.NewReplacer("{", "", "}", "").Replace(value.String())
		}
		return true
	})
	return verb, path
}

func TestREST(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	community := h.Community("demo")
	owner := as(h, community.Owner)

	t.Run("PATCH changes only what is sent", func(t *testing.T) {
		t.Parallel()
		agent := demo + "/agents/" + community.TrustedAgent().ID
		got := owner.send(t, http.MethodPatch, agent, `{"auto_approve": []}`)
		assert.Equal(t, `[]`, got.field(t, "auto_approve"))
		assert.Contains(t, got.field(t, "scopes"), "topic:create")

		got = owner.send(t, http.MethodPatch, agent, `{"name": "renamed"}`)
		assert.Equal(t, `"renamed"`, got.field(t, "name"))
		assert.Contains(t, got.field(t, "scopes"), "topic:create")
	})

	t.Run("text comes back as it was written", func(t *testing.T) {
		t.Parallel()
		const title = `"한글 Vec<int> && <script>"`
		created := owner.send(t, http.MethodPost, demo+"/topics",
			"\ufeff"+`{"category": "Support", "title": `+title+`, "content": "a+b=%20"}`+"\r\n")
		assert.Equal(t, title, created.field(t, "title"))

		read := client{url: h.URL}.send(t, http.MethodGet, demo+"/topics/"+url.PathEscape(strings.Trim(created.field(t, "slug"), `"`)), "")
		assert.Contains(t, read.field(t, "posts"), `"content":"a+b=%20"`)
		assert.Equal(t, "null", read.field(t, "solution_post_id"))
		assert.Equal(t, "nosniff", read.header.Get("X-Content-Type-Options"))
	})

	t.Run("the query carries filters", func(t *testing.T) {
		t.Parallel()
		community.Reply(community.Owner, community.Topic(community.Owner, "Zebra crossing", "Where?"), "The zebra is here.")
		community.Article("Zebra care", "Feed it.")
		community.AwaitIndex()
		for query, total := range map[string]string{
			"":                         "3",
			"&filters.source_types=kb": "1",
			"&filters.source_types=kb&filters.source_types=post": "2",
			"&filters.solved_only=true":                          "0",
			"&filters.since=2020-01-31T09:00:00+01:00":           "3",
		} {
			assert.Equal(t, total, owner.send(t, http.MethodGet, demo+"/search?query=zebra"+query, "").field(t, "total"), query)
		}
	})

	t.Run("an import batch may be 14 MiB", func(t *testing.T) {
		t.Parallel()
		const batch = `{"source": "test", "records": [{"id": "1", "author": {"name": "Asker"}}]}`
		full := batch + strings.Repeat(" ", 14<<20-len(batch))
		assert.Contains(t, owner.send(t, http.MethodPost, demo+"/import", full).field(t, "outcomes"), "created")
		assert.Contains(t, owner.send(t, http.MethodPost, demo+"/import", full+" ").body, "limit of 14 MiB")
	})

	t.Run("a client's headers do not reach the service", func(t *testing.T) {
		t.Parallel()
		got := client{h.URL, map[string]string{
			"X-Request-Id":                "traced-1",
			"X-Hamlet-Transport":          "system",
			"Grpc-Metadata-Authorization": "Bearer " + community.Owner.Key,
			"Grpc-Timeout":                "1n",
		}}.send(t, http.MethodGet, demo, "")
		assert.Equal(t, "null", got.field(t, "role"))
		assert.Equal(t, "traced-1", got.header.Get("X-Request-Id"))
		assert.Regexp(t, `"transport":"rest".*"request_id":"traced-1"`, h.Log.String())
	})
}
