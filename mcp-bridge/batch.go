package mcpbridge

import (
	"bytes"
	"io"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/sourcegraph/conc/iter"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

const (
	// batchingVersion is the one version of MCP that has batches. Its clients need not name it in a header.
	batchingVersion = "2025-03-26"
	maxBatch        = 10
)

// withBatches serves each message of a JSON-RPC batch as a request of its own, since mcp-go takes none. It needs r.GetBody to be set.
func withBatches(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		messages := readBatch(r)
		if len(messages) == 0 {
			next.ServeHTTP(w, r)
			return
		}
		if len(messages) > maxBatch {
			apierr.WriteHTTP(w, apierr.New(apierr.InvalidRequest, "The batch has more than the limit of %d messages.", maxBatch))
			return
		}
		// They run at once, or several long polls would outlast the request.
		responses := iter.Mapper[jsontext.Value, []byte]{MaxGoroutines: maxBatch}.Map(messages, func(message *jsontext.Value) []byte {
			single := r.Clone(r.Context())
			single.Body = io.NopCloser(bytes.NewReader(*message))
			return bytes.TrimSpace(serveBuffered(next, single).Bytes())
		})
		// A notification has no response.
		responses = slices.DeleteFunc(responses, func(response []byte) bool { return !jsontext.Value(response).IsValid() })
		if len(responses) == 0 {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(slices.Concat([]byte("["), bytes.Join(responses, []byte(",")), []byte("]")))
	})
}

// readBatch returns nil unless the request is a batch.
func readBatch(r *http.Request) (messages []jsontext.Value) {
	if version := r.Header.Get("Mcp-Protocol-Version"); version != "" && version != batchingVersion {
		return nil
	}
	body, err := r.GetBody()
	if err != nil {
		return nil
	}
	decoder := jsontext.NewDecoder(body)
	if decoder.PeekKind() != '[' || json.UnmarshalDecode(decoder, &messages) != nil {
		return nil
	}
	return messages
}
