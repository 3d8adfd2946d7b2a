package gateway

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"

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

// serveExport replaces the generated handler, which would use its own error format and end a broken stream as if it were complete.
func serveExport(log *slog.Logger, transfer communityv1.TransferServiceClient) runtime.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request, path map[string]string) {
		started, err := relayExport(w, r, transfer, &communityv1.ExportRequest{Community: path["community"]})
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

// relayExport returns [io.EOF] after the last chunk.
func relayExport(
	w http.ResponseWriter, r *http.Request, transfer communityv1.TransferServiceClient, request *communityv1.ExportRequest,
) (started bool, err error) {
	if usesCookie(r) {
		return false, errExportByCookie
	}
	if err := bind(r.Context(), request); err != nil {
		return false, err
	}
	stream, err := transfer.Export(r.Context(), request)
	if err != nil {
		return false, err
	}
	for ; ; started = true {
		chunk, err := stream.Recv()
		if err != nil {
			return started, err
		}
		if !started {
			w.Header().Set("Content-Type", chunk.GetContentType())
			w.Header().Set("Cache-Control", "no-store")
		}
		if _, err := w.Write(chunk.GetData()); err != nil {
			return true, fmt.Errorf("write the export: %w", err)
		}
	}
}
