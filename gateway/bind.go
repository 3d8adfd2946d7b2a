package gateway

import (
	"context"
	"net/http"
	"net/url"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/api/jsonwire"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
)

type withheldKey struct{}

// withholdInput shows a generated handler only the path. It would flatten an error in the body
// or the query to a string, ignore a misspelt parameter, and obey headers such as Grpc-Timeout.
// [bindingConn] reads the rest of the request instead.
func withholdInput(generated runtime.HandlerFunc) runtime.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request, pathParameters map[string]string) {
		bare := r.WithContext(context.WithValue(r.Context(), withheldKey{}, r))
		bare.URL, bare.Header, bare.Body = &url.URL{Path: r.URL.Path}, http.Header{}, http.NoBody
		generated(w, bare, pathParameters)
	}
}

// bindingConn completes each request from the input that was withheld, on its way to the service.
type bindingConn struct{ grpc.ClientConnInterface }

func (c bindingConn) Invoke(ctx context.Context, method string, request, response any, options ...grpc.CallOption) error {
	message, _ := request.(proto.Message)
	if err := bind(ctx, message); err != nil {
		return err
	}
	return c.ClientConnInterface.Invoke(ctx, method, request, response, options...)
}

func bind(ctx context.Context, request proto.Message) error {
	r, _ := ctx.Value(withheldKey{}).(*http.Request)
	if r.Method == http.MethodGet || r.Method == http.MethodDelete {
		return jsonwire.DecodeQuery(r.URL.RawQuery, request)
	}
	body, err := httpserve.ReadBody(r, input.MaxBytesOf(request))
	if err != nil {
		return err
	}
	if r.URL.RawQuery != "" {
		return apierr.New(apierr.InvalidRequest, "This route takes its fields in a JSON body, and no query string.")
	}
	return jsonwire.Decode(body, request)
}
