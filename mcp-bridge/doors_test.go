package mcpbridge_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
)

// twins gives each tool's REST route and its RPC.
var twins = map[string]struct {
	verb, path string
	rpc        protoreflect.FullName
}{
	"search_community": {"GET", "/search", "hamlet.search.v1.SearchService.Search"},
	"suggest_answer":   {"POST", "/suggest", "hamlet.search.v1.SearchService.SuggestAnswer"},
	"get_topic":        {"GET", "/topics/{topic_id}", "hamlet.community.v1.ThreadService.GetTopic"},
	"list_categories":  {"GET", "/categories", "hamlet.community.v1.CommunityService.ListCategories"},
	"get_user_context": {"GET", "/users/{user_id}/context", "hamlet.community.v1.MemberService.GetUserContext"},
	"create_topic":     {"POST", "/topics", "hamlet.community.v1.ThreadService.CreateTopic"},
	"create_reply":     {"POST", "/topics/{topic_id}/replies", "hamlet.community.v1.ThreadService.CreateReply"},
	"mark_solution":    {"POST", "/posts/{post_id}/solution", "hamlet.community.v1.ThreadService.MarkSolution"},
	"flag_content":     {"POST", "/flags", "hamlet.community.v1.FlagService.FlagContent"},
}

func (w *world) overREST(t *testing.T, key, tool string, arguments object) outcome {
	t.Helper()
	twin, query := twins[tool], url.Values{}
	path := twin.path
	for name, value := range arguments {
		if nested, ok := value.(object); ok {
			for inner, value := range nested {
				query.Set(name+"."+inner, fmt.Sprint(value))
			}
		} else if strings.Contains(path, "{"+name+"}") {
			path = strings.Replace(path, "{"+name+"}", url.PathEscape(fmt.Sprint(value)), 1)
		} else {
			query.Set(name, fmt.Sprint(value))
		}
	}
	body := encode(t, arguments)
	if twin.verb == http.MethodGet {
		path, body = path+"?"+query.Encode(), ""
	}
	got := send(t, twin.verb, w.URL+"/api/v1/communities/demo"+path, body, bearer(key))
	if got.status == http.StatusOK {
		return outcome{result: parse[object](t, got.body)}
	}
	refusal := parse[struct{ Error outcome }](t, got.body).Error
	require.Equal(t, refusal.Code.HTTPStatus(), got.status)
	if string(refusal.Details) == "null" {
		refusal.Details = nil
	}
	return refusal
}

func (w *world) overGRPC(t *testing.T, key, tool string, arguments object) outcome {
	t.Helper()
	descriptor, err := protoregistry.GlobalFiles.FindDescriptorByName(twins[tool].rpc)
	require.NoError(t, err)
	method, _ := descriptor.(protoreflect.MethodDescriptor)
	conn := w.Conns[settings.Community]
	if method.Parent().Name() == "SearchService" {
		conn = w.Conns[settings.Search]
	}
	fields := object{"community": "demo"}
	maps.Copy(fields, arguments)
	request, response := dynamicpb.NewMessage(method.Input()), dynamicpb.NewMessage(method.Output())
	require.NoError(t, protojson.Unmarshal([]byte(encode(t, fields)), request))

	if err := conn.Invoke(w.As(key), fmt.Sprintf("/%s/%s", method.Parent().FullName(), method.Name()), request, response); err != nil {
		refusal := apierr.From(err)
		return outcome{Code: refusal.Code, Message: refusal.Message, Details: refusal.DetailsJSON()}
	}
	result, err := protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(response)
	require.NoError(t, err)
	return outcome{result: parse[object](t, result)}
}
