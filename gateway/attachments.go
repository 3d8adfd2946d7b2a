package gateway

import (
	"bytes"
	"io"
	"log/slog"
	"mime"
	"mime/multipart"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/api/jsonwire"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// imageHeader keeps a file from running as a page or a script, whatever is in it, and other sites from embedding it.
var imageHeader = http.Header{
	"Content-Security-Policy":      {"default-src 'none'; sandbox"},
	"X-Content-Type-Options":       {"nosniff"},
	"Cross-Origin-Resource-Policy": {"same-origin"},
	"Cache-Control":                {"private, max-age=600"},
	"Vary":                         {"Authorization, Cookie"},
}

func serveAttachment(log *slog.Logger, attachments communityv1.AttachmentServiceClient) runtime.HandlerFunc {
	return serveStream(log, imageHeader, func(r *http.Request, path map[string]string) (chunks, error) {
		request := &communityv1.GetAttachmentRequest{Community: path["community"], Id: path["id"]}
		if err := bind(r.Context(), request); err != nil {
			return nil, err
		}
		if err := input.CheckEncoding(request); err != nil {
			return nil, err
		}
		return attachments.GetAttachment(r.Context(), request)
	})
}

// bindUpload takes an image as JSON, as the first part of a form, or as the body itself.
func bindUpload(header http.Header, body []byte, upload *communityv1.CreateAttachmentRequest) error {
	switch mediaType, parameters, _ := mime.ParseMediaType(header.Get("Content-Type")); mediaType {
	case "application/json":
		return jsonwire.Decode(body, upload)
	case "multipart/form-data":
		part, err := multipart.NewReader(bytes.NewReader(body), parameters["boundary"]).NextPart()
		if err == nil {
			upload.Data, err = io.ReadAll(part)
		}
		if err != nil {
			return apierr.New(apierr.InvalidRequest, "The multipart form cannot be read: %v.", err)
		}
	default:
		upload.Data = body
	}
	return nil
}
