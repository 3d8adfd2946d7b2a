package mcpbridge

import (
	"context"
	"encoding/json"
	"fmt"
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
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// toolError is the JSON of an error in a tool result.
type toolError struct {
	Error   string          `json:"error"`
	Code    apierr.Code     `json:"code"`
	Details json.RawMessage `json:"details,omitempty"`
}

func toolErrorSchema() *jsonschema.Schema {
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

// toolHandler reports every failure as a tool result and not as a protocol error, so that the model can read it.
func (s server) toolHandler(log *slog.Logger, t apischema.Tool) mcpserver.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, end := s.calls.Begin(telemetry.ContinueUntrusted(requestContext(ctx), traceParent(request)), t.GetName())
		content, err := s.call(ctx, t, request.Params.RawArguments)
		end(err)
		failed := err != nil
		if failed {
			failure := httpserve.Report(ctx, log, err)
			message := s.withAdvice(ctx, failure)
			content, err = json.Marshal(toolError{message, failure.Code, failure.DetailsJSON()})
			if err != nil {
				return nil, fmt.Errorf("encode the tool's error: %w", err)
			}
		}
		return toolResult(ctx, content, failed), nil
	}
}

// traceParent returns the trace that the client put in the call, which takes the place of any in the HTTP request.
func traceParent(request mcp.CallToolRequest) string {
	if request.Params.Meta == nil {
		return ""
	}
	parent, _ := request.Params.Meta.AdditionalFields[telemetry.ParentHeader].(string)
	return parent
}

func (s server) call(ctx context.Context, t apischema.Tool, arguments []byte) ([]byte, error) {
	if s.checkCredential != nil {
		if err := s.checkCredential(ctx); err != nil {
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
	err := s.invoke(ctx, t, request, response)
	credentialUseFrom(ctx).noteCall(err)
	if err != nil {
		return nil, err
	}
	return jsonwire.Encode(response)
}

// invoke calls the RPC. If shutdown interrupts a long poll, it repeats the call without the wait, so that the client gets a response.
func (s server) invoke(ctx context.Context, t apischema.Tool, request, response proto.Message) error {
	method := apischema.FullMethod(t.Method)
	if wait := t.Method.Input().Fields().ByName("wait_seconds"); wait != nil {
		waiting, stopWaiting := context.WithCancel(ctx)
		defer stopWaiting()
		defer context.AfterFunc(s.draining, stopWaiting)()
		err := s.services.Invoke(waiting, method, request, response)
		if err == nil || s.draining.Err() == nil {
			return err
		}
		request.ProtoReflect().Clear(wait)
	}
	return s.services.Invoke(ctx, method, request, response)
}

// withAdvice adds what a model needs in order to act on an error, since it sees no headers.
func (s server) withAdvice(ctx context.Context, failure *apierr.Error) string {
	wrongKind := failure.Code == apierr.Forbidden && strings.HasPrefix(origin.From(ctx).Bearer(), origin.AgentKeyPrefix)
	switch {
	case failure.Code == apierr.Internal:
		return failure.Message + " (Request id: " + origin.From(ctx).RequestID + ")"
	case s.keyAdvice == "" || failure.Code != apierr.Unauthenticated && !wrongKind:
		return failure.Message
	case origin.From(ctx).Authorization == "":
		return s.keyAdvice
	default:
		return failure.Message + " " + s.keyAdvice
	}
}
