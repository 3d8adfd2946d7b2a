package api_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/api/jsonwire"
	"github.com/hamlet/hamlet/internal/platform/component"
)

var rpcs = func() map[string]protoreflect.MethodDescriptor {
	byName := map[string]protoreflect.MethodDescriptor{}
	for _, method := range apischema.Methods() {
		byName[string(method.Name())] = method
	}
	return byName
}()

func namesCommunity(method protoreflect.MethodDescriptor) bool {
	return method.Input().Fields().ByName("community") != nil
}

// object is a decoded JSON object.
type object = map[string]any

type call struct {
	method protoreflect.MethodDescriptor
	fields object
}

func (s *scene) newCall(rpc, request string) call {
	require.Contains(s.t, rpcs, rpc)
	c := call{method: rpcs[rpc]}
	require.NoError(s.t, json.Unmarshal([]byte(request), &c.fields), request)
	if namesCommunity(c.method) {
		c.fields["community"] = s.slug
	}
	return c
}

// transport makes a call with a key, which may be empty, and returns the response as JSON.
type transport func(key string, c call) ([]byte, error)

func (w *world) transportsFor(method protoreflect.MethodDescriptor) map[string]transport {
	if _, routed := apischema.RouteOf(method); routed {
		return map[string]transport{"gRPC": w.grpc, "REST": w.rest}
	}
	return map[string]transport{"gRPC": w.grpc}
}

func (w *world) grpc(key string, c call) ([]byte, error) {
	request := dynamicpb.NewMessage(c.method.Input())
	require.NoError(w.t, protojson.Unmarshal(w.encode(c.fields), request))
	ctx := w.t.Context()
	if key != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+key)
	}
	return w.invoke(ctx, c.method, request)
}

// invoke returns the last message of a stream. A unary call is a stream of one.
func (w *world) invoke(ctx context.Context, method protoreflect.MethodDescriptor, request *dynamicpb.Message) ([]byte, error) {
	response := dynamicpb.NewMessage(method.Output())
	fullMethod := fmt.Sprintf("/%s/%s", method.Parent().FullName(), method.Name())
	stream, err := w.connTo(method).NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, fullMethod)
	require.NoError(w.t, err)
	require.NoError(w.t, stream.SendMsg(request))
	for err == nil {
		err = stream.RecvMsg(response)
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return jsonwire.Encode(response)
}

// connTo picks the component from the proto package, such as "hamlet.search.v1". Community serves all other packages.
func (w *world) connTo(method protoreflect.MethodDescriptor) *grpc.ClientConn {
	if conn := w.Conns[component.Name(method.ParentFile().Package().Parent().Name())]; conn != nil {
		return conn
	}
	return w.Conns[component.Community]
}

// rest also validates each response, and each successful request, against the OpenAPI document.
func (w *world) rest(key string, c call) ([]byte, error) {
	response, body := w.exchange(w.newRequest(key, c))
	require.NoError(w.t, w.validator.checkResponse(response, body), "%s answered %s", c.method.Name(), body)
	if response.StatusCode == http.StatusOK {
		assert.NoError(w.t, w.validator.checkRequest(w.newRequest(key, c)), "%s took %v", c.method.Name(), c.fields)
		return body, nil
	}
	return nil, w.refusal(response, body)
}

func (w *world) refusal(response http.Response, body []byte) error {
	refusal := apierr.New(apierr.Code(gjson.GetBytes(body, "error.code").Str), "%s", gjson.GetBytes(body, "error.message").Str)
	assert.Equal(w.t, refusal.Code.HTTPStatus(), response.StatusCode, "%s", body)
	return refusal
}

// exchange sends a request, and returns the response and its body.
func (w *world) exchange(request *http.Request) (http.Response, []byte) {
	response, err := http.DefaultClient.Do(request)
	require.NoError(w.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(w.t, err)
	return *response, body
}

func (w *world) newRequest(key string, c call) *http.Request {
	route, _ := apischema.RouteOf(c.method)
	target, rest := route.Path, object{}
	for name, value := range c.fields {
		if placeholder := "{" + name + "}"; strings.Contains(target, placeholder) {
			target = strings.Replace(target, placeholder, url.PathEscape(fmt.Sprint(value)), 1)
		} else {
			rest[name] = value
		}
	}
	var body []byte
	if route.TakesBody() && len(rest) > 0 {
		body = w.encode(rest)
	} else if len(rest) > 0 {
		query := url.Values{}
		eachLeaf(rest, "", func(path string, value any, _ func(any)) { query.Add(path, fmt.Sprint(value)) })
		target += "?" + query.Encode()
	}
	request, err := http.NewRequestWithContext(w.t.Context(), route.Method, w.URL+target, bytes.NewReader(body))
	require.NoError(w.t, err)
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	return request
}

// eachLeaf visits the scalars of an object, with paths such as "filters.category". A list's items share its path.
func eachLeaf(fields object, prefix string, visit func(path string, value any, replace func(any))) {
	var descend func(path string, value any, replace func(any))
	descend = func(path string, value any, replace func(any)) {
		switch value := value.(type) {
		case object:
			eachLeaf(value, path+".", visit)
		case []any:
			for i, item := range value {
				descend(path, item, func(other any) { value[i] = other })
			}
		default:
			visit(path, value, replace)
		}
	}
	for name, value := range fields {
		descend(prefix+name, value, func(other any) { fields[name] = other })
	}
}

func (w *world) encode(fields object) []byte {
	encoded, err := json.Marshal(fields)
	require.NoError(w.t, err)
	return encoded
}

func decision(err error) apierr.Code {
	if err == nil {
		return allowed
	}
	return apierr.From(err).Code
}
