package mcpbridge

import (
	"context"
	"mime"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// maxTokens bounds memory: mcp-go parses each message into a tree, which for many small values is dozens of times its size.
const maxTokens = 10_000

// requireJSONPost returns Hamlet's error format for requests that mcp-go would refuse in plain text, or that are too large for it.
func requireJSONPost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
		switch {
		case r.Method != http.MethodPost:
			// Clients probe for a stream with GET, and MCP specifies 405 for a server that has none.
			w.Header().Set("Allow", http.MethodPost)
			failure := apierr.New(apierr.InvalidRequest, "This MCP server takes POST only: it has no sessions and no stream.")
			failure.Write(w, http.StatusMethodNotAllowed)
		case mediaType != "application/json":
			apierr.WriteHTTP(w, apierr.New(apierr.InvalidRequest, "Send the header `Content-Type: application/json`."))
		case hasTooManyTokens(r):
			apierr.WriteHTTP(w, apierr.New(apierr.InvalidRequest, "The message has more than the limit of %d JSON tokens.", maxTokens))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// hasTooManyTokens needs r.GetBody to be set.
func hasTooManyTokens(r *http.Request) bool {
	if 0 <= r.ContentLength && r.ContentLength <= maxTokens {
		return false
	}
	body, err := r.GetBody()
	decoder := jsontext.NewDecoder(body, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for tokens := 0; tokens <= maxTokens && err == nil; tokens++ {
		_, err = decoder.ReadToken()
	}
	return err == nil
}

type requestKey struct{}

// isolateRequests stops one client from affecting another's call. Even in stateless mode, mcp-go tracks calls by JSON-RPC id and
// session id, and lets any client that sends the same ids cancel or block them.
func isolateRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del(mcpserver.HeaderKeySessionID)
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), requestKey{}, r.Context())))
	})
}

// requestContext returns the HTTP request's context in place of mcp-go's, so that only the calling client can cancel it.
func requestContext(ctx context.Context) context.Context {
	own, _ := ctx.Value(requestKey{}).(context.Context)
	return own
}
