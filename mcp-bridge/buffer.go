package mcpbridge

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
	"strconv"
)

// bufferedResponse is an [http.ResponseWriter] that holds a response back.
type bufferedResponse struct {
	bytes.Buffer
	header http.Header
	status int
}

func serveBuffered(handler http.Handler, r *http.Request) *bufferedResponse {
	response := &bufferedResponse{header: http.Header{}}
	handler.ServeHTTP(response, r)
	return response
}

func (b *bufferedResponse) Header() http.Header { return b.header }

func (b *bufferedResponse) WriteHeader(status int) { b.status = status }

func (b *bufferedResponse) sendTo(w http.ResponseWriter) {
	maps.Copy(w.Header(), b.header)
	w.Header().Set("Content-Length", strconv.Itoa(b.Len())) // Without it, the gateway would flush each part.
	w.WriteHeader(cmp.Or(b.status, http.StatusOK))
	_, _ = b.WriteTo(w)
}
