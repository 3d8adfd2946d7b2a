package rpc

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
)

type method struct {
	name string
	rule authz.Rule
}

// admitter checks a decoded request, and returns the context in which to handle it.
type admitter func(request any) (context.Context, error)

// intercept surrounds every call. The origin comes first, so that each log line has
// the request id, and the log line last, so that refusals and panics have one too.
func (s *Server) intercept(ctx context.Context, m method, handle func(context.Context, admitter) error) (err error) {
	from := origin.Incoming(ctx, s.serviceToken)
	_ = grpc.SetHeader(ctx, metadata.Pairs(origin.RequestIDHeader, from.RequestID))
	ctx = origin.With(ctx, from)

	ctx, end := s.calls.Begin(inTrace(ctx, m), m.name[1:], trace.WithSpanKind(trace.SpanKindServer))
	var caller authz.Caller
	defer func(start time.Time) {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("panic: %v\n%s", panicked, debug.Stack())
		}
		s.logCall(ctx, m, caller, time.Since(start), err)
		end(err)
		if err != nil && from.Transport == origin.Web {
			err = apierr.From(err).ForPeople()
		}
		if err != nil {
			err = apierr.From(err).GRPCStatus().Err()
		}
	}(time.Now())

	if m.rule.Role == apiv1.Role_ROLE_SERVICE && !from.FromPart {
		return apierr.New(apierr.Forbidden, "Only Hamlet's own parts may call this.")
	}
	endTurn, err := takeTurn(ctx, s.turns, m.name, m.rule, 0)
	if err != nil {
		return err
	}
	defer endTurn()
	return handle(ctx, func(request any) (_ context.Context, err error) {
		arrived(ctx)
		message, _ := request.(proto.Message)
		caller, err = s.admit(ctx, m.rule, message)
		// ResolveCaller is itself where another service's request is charged.
		from.Charged = from.Charged || m.rule.Role != apiv1.Role_ROLE_SERVICE
		return authz.WithCaller(authz.WithRule(origin.With(ctx, from), m.rule), caller), err
	})
}

// inTrace goes on with the caller's trace. The parts' polling of each other has none, and starts none.
func inTrace(ctx context.Context, m method) context.Context {
	if parents := metadata.ValueFromIncomingContext(ctx, telemetry.ParentHeader); len(parents) > 0 {
		return telemetry.Continue(ctx, parents[0])
	}
	if m.rule.Role == apiv1.Role_ROLE_SERVICE {
		return telemetry.Untraced(ctx)
	}
	return ctx
}

// admit tidies before it resolves, since the community's slug is input too,
// and validates last, so that a caller is not coached in a call that they may not make.
func (s *Server) admit(ctx context.Context, rule authz.Rule, request proto.Message) (caller authz.Caller, err error) {
	if err := input.Tidy(request); err != nil {
		return caller, err
	}
	if rule.Role != apiv1.Role_ROLE_SERVICE {
		resolve := &accessv1.ResolveCallerRequest{Community: communityOf(request), Budget: rule.Budget, Network: rule.Network}
		if caller.Caller, err = s.resolve(ctx, resolve); err != nil {
			return caller, err
		}
		if err := rule.Check(caller); err != nil {
			return caller, err
		}
	}
	return caller, input.Validate(request)
}

func (s *Server) logCall(ctx context.Context, m method, caller authz.Caller, took time.Duration, err error) {
	level, code := slog.LevelInfo, apierr.Code("ok")
	if m.rule.Role == apiv1.Role_ROLE_SERVICE {
		level = slog.LevelDebug
	}
	attrs := []slog.Attr{slog.String("method", m.name), slog.String("transport", string(origin.From(ctx).Transport))}
	if err != nil {
		code = apierr.From(err).Code
	}
	if code == apierr.Internal {
		attrs = append(attrs, slog.String("error", err.Error()))
		if callerLeft := errors.Is(ctx.Err(), context.Canceled); !callerLeft {
			level = slog.LevelError
		}
	}
	s.log.LogAttrs(ctx, level, "rpc", append(attrs,
		slog.String("code", string(code)),
		slog.String("community", caller.CommunitySlug()),
		slog.String("actor_id", caller.GetActorId()),
		slog.Float64("duration_ms", float64(took.Microseconds())/1000))...)
}
