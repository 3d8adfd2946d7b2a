package mcpbridge

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/api/jsonwire"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
)

// refusal is an error as MCP renders it.
type refusal struct {
	Error   string          `json:"error"`
	Code    apierr.Code     `json:"code"`
	Details json.RawMessage `json:"details,omitempty"`
}

func refusalSchema() *jsonschema.Schema {
	return &jsonschema.Schema{
		Type:        "object",
		Description: "What a result with isError holds.",
		Properties: map[string]*jsonschema.Schema{
			"error":   {Type: "string"},
			"code":    {Type: "string"},
			"details": {Types: []string{"array", "object"}},
		},
		Required: []string{"error", "code"},
	}
}

// toolHandler makes every failure a tool result, which the model gets to read, and none a protocol error.
func (s server) toolHandler(log *slog.Logger, t apischema.Tool) mcpserver.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, end := s.calls.Begin(ofRequest(ctx), t.GetName())
		content, err := s.call(ctx, t, request.Params.RawArguments)
		end(err)
		failed := err != nil
		if failed {
			failure := httpserve.Report(ctx, log, err)
			message := s.withKeyAdvice(ctx, failure)
			if content, err = json.Marshal(refusal{message, failure.Code, failure.DetailsJSON()}); err != nil {
				return nil, err
			}
		}
		return &mcp.CallToolResult{
			Content:              []mcp.Content{mcp.NewTextContent(string(content))},
			RawStructuredContent: content,
			IsError:              failed,
		}, nil
	}
}

func (s server) call(ctx context.Context, t apischema.Tool, arguments []byte) ([]byte, error) {
	if s.admit != nil {
		if err := s.admit(ctx); err != nil {
			return nil, err
		}
	}
	request := apischema.NewMessage(t.Method.Input())
	response := apischema.NewMessage(t.Method.Output())
	if err := jsonwire.Decode(arguments, request, s.impliedFields()...); err != nil {
		return nil, err
	}
	for name, value := range s.implied {
		request.ProtoReflect().Set(t.Method.Input().Fields().ByName(name), protoreflect.ValueOfString(value(ctx)))
	}
	if err := s.invoke(ctx, t, request, response); err != nil {
		return nil, err
	}
	return jsonwire.Encode(response)
}

// invoke ends a long poll when the bridge shuts down, and asks again without waiting, so that the caller gets an answer.
func (s server) invoke(ctx context.Context, t apischema.Tool, request, response proto.Message) error {
	method := apischema.FullMethod(t.Method)
	if wait := t.Method.Input().Fields().ByName("wait_seconds"); wait != nil {
		waiting, stopWaiting := context.WithCancel(ctx)
		defer stopWaiting()
		defer context.AfterFunc(s.draining, stopWaiting)()
		if err := s.services.Invoke(waiting, method, request, response); err == nil || s.draining.Err() == nil {
			return err
		}
		request.ProtoReflect().Clear(wait)
	}
	return s.services.Invoke(ctx, method, request, response)
}

func (s server) withKeyAdvice(ctx context.Context, failure *apierr.Error) string {
	wrongKind := failure.Code == apierr.Forbidden && strings.HasPrefix(origin.From(ctx).Bearer(), origin.AgentKeyPrefix)
	switch {
	case s.keyAdvice == "" || failure.Code != apierr.Unauthenticated && !wrongKind:
		return failure.Message
	case origin.From(ctx).Authorization == "":
		return s.keyAdvice
	default:
		return failure.Message + " " + s.keyAdvice
	}
}
