package gateway

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/genproto/googleapis/api/httpbody"
	"google.golang.org/grpc"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// Export is the only GET with a side effect, and a browser sends its cookie with any link that it follows. No header identifies a safe
// link: a link in a post and a redirect after sign-in are both same-origin, and some browsers send no such header.
var errExportByCookie = apierr.New(apierr.Forbidden,
	"An export does not take the sign-in cookie. Download it from the community's settings page, or send `Authorization: Bearer …`.")

// usesCookie reports whether a REST request's credential is the sign-in cookie.
func usesCookie(r *http.Request) bool {
	from := origin.From(r.Context())
	sent, _ := r.Context().Value(originalRequestKey{}).(*http.Request)
	return from.Authorization != sent.Header.Get(origin.AuthorizationHeader)
}

// chunks is the stream of a response's body.
type chunks = grpc.ServerStreamingClient[httpbody.HttpBody]

// serveStream replaces a generated handler, which would use its own error format and end a broken stream as if it were complete.
func serveStream(log *slog.Logger, header http.Header, open func(*http.Request, map[string]string) (chunks, error)) runtime.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request, path map[string]string) {
		var started bool
		stream, err := open(r, path)
		if err == nil {
			started, err = relay(w, header, stream)
		}
		if errors.Is(err, io.EOF) {
			return
		}
		failure := httpserve.Report(r.Context(), log, err)
		if started {
			panic(http.ErrAbortHandler) // The status is already sent, so abort the connection to signal the failure.
		}
		apierr.WriteHTTP(w, failure)
	}
}

// relay returns [io.EOF] after the last chunk.
func relay(w http.ResponseWriter, header http.Header, stream chunks) (started bool, err error) {
	for ; ; started = true {
		chunk, err := stream.Recv()
		if err != nil {
			return started, err
		}
		if !started {
			maps.Copy(w.Header(), header)
			w.Header().Set("Content-Type", chunk.GetContentType())
		}
		if _, err := w.Write(chunk.GetData()); err != nil {
			return true, fmt.Errorf("write a chunk: %w", err)
		}
	}
}

func serveExport(log *slog.Logger, transfer communityv1.TransferServiceClient) runtime.HandlerFunc {
	return serveStream(log, http.Header{"Cache-Control": {"no-store"}}, func(r *http.Request, path map[string]string) (chunks, error) {
		if usesCookie(r) {
			return nil, errExportByCookie
		}
		request := &communityv1.ExportRequest{Community: path["community"]}
		if err := bind(r.Context(), request); err != nil {
			return nil, err
		}
		return transfer.Export(r.Context(), request)
	})
}
