package mcpbridge

import (
	"context"
	"mime"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// mcp-go builds a tree of each message, which for many small values is dozens of times its size.
const maxTokens = 10_000

// postsOfJSON refuses, in our error shape, what mcp-go would refuse in plain text or should never see.
func postsOfJSON(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
		switch {
		case r.Method != http.MethodPost:
			// Clients probe for a stream with GET, and MCP has them told no by this status.
			w.Header().Set("Allow", http.MethodPost)
			apierr.New(apierr.InvalidRequest, "This MCP server takes POST only: it has no sessions and no stream.").Write(w, http.StatusMethodNotAllowed)
		case mediaType != "application/json":
			apierr.WriteHTTP(w, apierr.New(apierr.InvalidRequest, "Send the header `Content-Type: application/json`."))
		case hasTooManyTokens(r):
			apierr.WriteHTTP(w, apierr.New(apierr.InvalidRequest, "The message has more than the limit of %d JSON tokens.", maxTokens))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// hasTooManyTokens needs a request whose body can be had again.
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

// keepApart stops one caller's message from touching another's call. Even without sessions, mcp-go files calls
// under their JSON-RPC id and any session id that was sent, and lets whoever names the same ones cancel or block them.
func keepApart(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del(mcpserver.HeaderKeySessionID)
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), requestKey{}, r.Context())))
	})
}

// ofRequest exchanges mcp-go's context for that of the HTTP request, which only its own client can end.
func ofRequest(ctx context.Context) context.Context {
	own, _ := ctx.Value(requestKey{}).(context.Context)
	return own
}
