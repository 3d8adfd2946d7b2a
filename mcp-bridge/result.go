package mcpbridge

import (
	"bytes"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

// mcp-go would scan a result's JSON three more times, which was a quarter of a call's cost.
// So it encodes these in place of the result. They are random, since a response also echoes the client's id.
var (
	textPlaceholder      = rand.Text()
	structurePlaceholder = []byte(strconv.Quote(rand.Text()))
)

type resultKey struct{}

// toolResult has the content twice, as text and as structure. The context must have come through withResults.
func toolResult(ctx context.Context, content []byte, isError bool) *mcp.CallToolResult {
	slot, _ := ctx.Value(resultKey{}).(*[]byte)
	*slot = content
	return &mcp.CallToolResult{
		Content:              []mcp.Content{mcp.NewTextContent(textPlaceholder)},
		RawStructuredContent: structurePlaceholder,
		IsError:              isError,
	}
}

// withResults puts a tool's result in its placeholders.
func withResults(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var content []byte
		response := serveBuffered(next, r.WithContext(context.WithValue(r.Context(), resultKey{}, &content)))
		if content != nil {
			text, _ := jsontext.AppendQuote(make([]byte, 0, len(content)*9/8), content) // It is JSON, and so valid UTF-8.
			head, rest, _ := bytes.Cut(response.Bytes(), []byte(strconv.Quote(textPlaceholder)))
			middle, tail, _ := bytes.Cut(rest, structurePlaceholder)
			response.Buffer = *bytes.NewBuffer(slices.Concat(head, text, middle, content, tail))
		}
		response.sendTo(w)
	})
}
