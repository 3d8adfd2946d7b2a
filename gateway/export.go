package gateway

import (
	"errors"
	"io"
	"log/slog"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// An export is the one GET with an effect, and a browser sends its cookie with any link that it follows. No header tells
// a safe link: one in a post, or a redirect after signing in, is same-origin, and some browsers do not say at all.
var errExportByCookie = apierr.New(apierr.Forbidden,
	"An export does not take the sign-in cookie. Download it from the community's settings page, or send `Authorization: Bearer …`.")

// usesCookie reports whether a REST request's credential is the sign-in cookie.
func usesCookie(r *http.Request) bool {
	from := origin.From(r.Context())
	sent, _ := r.Context().Value(withheldKey{}).(*http.Request)
	return from.Authorization != sent.Header.Get(origin.AuthorizationHeader)
}

// serveExport stands in for the generated handler, which would give an error a shape of
// its own, and end a broken stream as if it were whole.
func serveExport(log *slog.Logger, transfer communityv1.TransferServiceClient) runtime.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request, path map[string]string) {
		began, err := relayExport(w, r, transfer, &communityv1.ExportRequest{Community: path["community"]})
		if errors.Is(err, io.EOF) {
			return
		}
		failure := httpserve.Report(r.Context(), log, err)
		if began {
			panic(http.ErrAbortHandler) // It is too late for a status, but clients notice a body that never ends.
		}
		apierr.WriteHTTP(w, failure)
	}
}

// relayExport returns [io.EOF] after the last chunk.
func relayExport(w http.ResponseWriter, r *http.Request, transfer communityv1.TransferServiceClient, request *communityv1.ExportRequest) (began bool, err error) {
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
	for ; ; began = true {
		chunk, err := stream.Recv()
		if err != nil {
			return began, err
		}
		if !began {
			w.Header().Set("Content-Type", chunk.GetContentType())
			w.Header().Set("Cache-Control", "no-store")
		}
		if _, err := w.Write(chunk.GetData()); err != nil {
			return true, err
		}
	}
}
