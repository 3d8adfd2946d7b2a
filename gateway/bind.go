package gateway

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/api/jsonwire"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

type originalRequestKey struct{}

// withholdInput passes only the path to a generated handler, which would otherwise flatten body and query errors to a string, ignore
// misspelt parameters, and obey headers such as Grpc-Timeout. [bindingConn] decodes the rest of the request instead.
func withholdInput(generated runtime.HandlerFunc) runtime.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request, pathParameters map[string]string) {
		bare := r.WithContext(context.WithValue(r.Context(), originalRequestKey{}, r))
		bare.URL, bare.Header, bare.Body = &url.URL{Path: r.URL.Path}, http.Header{}, http.NoBody
		generated(w, bare, pathParameters)
	}
}

// bindingConn decodes the original request's body or query into the RPC's message before it calls the service.
type bindingConn struct{ grpc.ClientConnInterface }

func (c bindingConn) Invoke(ctx context.Context, method string, request, response any, options ...grpc.CallOption) error {
	message, _ := request.(proto.Message)
	if err := bind(ctx, message); err != nil {
		return err
	}
	return c.ClientConnInterface.Invoke(ctx, method, request, response, options...)
}

func bind(ctx context.Context, request proto.Message) error {
	r, _ := ctx.Value(originalRequestKey{}).(*http.Request)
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
	if upload, isUpload := request.(*communityv1.CreateAttachmentRequest); isUpload {
		return bindUpload(r.Header, body, upload)
	}
	if err := jsonwire.Decode(body, request); err != nil {
		return err
	}
	return bindIdempotencyKey(r.Header, request.ProtoReflect())
}

// bindIdempotencyKey takes the standard header for the field, on a route that has one. The header's value may be quoted.
func bindIdempotencyKey(header http.Header, request protoreflect.Message) error {
	key := strings.Trim(header.Get("Idempotency-Key"), `"`)
	field := request.Descriptor().Fields().ByName("idempotency_key")
	if key == "" || field == nil {
		return nil
	}
	if request.Has(field) && request.Get(field).String() != key {
		return apierr.Invalid("idempotency_key", "differs from the header Idempotency-Key")
	}
	request.Set(field, protoreflect.ValueOfString(key))
	return nil
}
