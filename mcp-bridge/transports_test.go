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
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/platform/component"
)

func (w *world) overREST(t *testing.T, key, tool string, arguments object) outcome {
	t.Helper()
	route, _ := apischema.RouteOf(rpcOf(tool))
	path := strings.Replace(route.Path, "{community}", "demo", 1)
	query := url.Values{}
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
	if route.Method == http.MethodGet {
		path, body = path+"?"+query.Encode(), ""
	}
	got := send(t, route.Method, w.URL+path, body, bearer(key))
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
	method := rpcOf(tool)
	conn := w.Conns[component.Community]
	if method.Parent().Name() == "SearchService" {
		conn = w.Conns[component.Search]
	}
	fields := object{"community": "demo"}
	maps.Copy(fields, arguments)
	request, response := dynamicpb.NewMessage(method.Input()), dynamicpb.NewMessage(method.Output())
	require.NoError(t, protojson.Unmarshal([]byte(encode(t, fields)), request))

	if err := conn.Invoke(w.As(key), apischema.FullMethod(method), request, response); err != nil {
		refusal := apierr.From(err)
		return outcome{Code: refusal.Code, Message: refusal.Message, Details: refusal.DetailsJSON()}
	}
	result, err := protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(response)
	require.NoError(t, err)
	return outcome{result: parse[object](t, result)}
}
