package rpc

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
)

// call is one RPC on its way through the interceptors.
type call struct {
	method  string
	rule    authz.Rule
	request proto.Message
	// caller is the zero value until it has been resolved.
	caller authz.Caller
}

// interceptor does one step of a call, and runs the rest by calling next.
type interceptor func(ctx context.Context, c *call, next func(context.Context) error) error

// interceptors lists what every call passes through, outermost first.
func (s *Server) interceptors() []interceptor {
	return []interceptor{
		s.readOrigin,    // First, so that every log line has the request id.
		convertError,    // Outside the log, which needs an internal error's cause.
		s.observe,       // Before any refusal, so that refusals are counted and logged.
		recoverPanic,    // Inside the log, so that a panic is logged.
		holdSlot,        // Before any work is done.
		checkInternal,   // Before the request is looked at.
		tidyRequest,     // Before authorize, since the community's slug is input too.
		s.authorize,     // Before validation, so that only a permitted caller learns what a valid call is.
		validateRequest, // So that handlers see only valid requests.
		screenSecrets,   // After validation, which bounds the text.
	}
}

// intercept runs a handler inside the interceptors. Health checks and reflection have no rule, and go straight through.
func (s *Server) intercept(ctx context.Context, method string, request any, handle func(context.Context) error) error {
	rule, declared := authz.Rules()[method]
	if !declared {
		return handle(ctx)
	}
	c := &call{method: method, rule: rule}
	c.request, _ = request.(proto.Message)
	for _, step := range slices.Backward(s.chain) {
		next := handle
		handle = func(ctx context.Context) error { return step(ctx, c, next) }
	}
	return handle(ctx)
}

func (s *Server) interceptUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	var response any
	err := s.intercept(ctx, info.FullMethod, request, func(ctx context.Context) (err error) {
		response, err = handler(ctx, request)
		return err
	})
	return response, err
}

func (s *Server) readOrigin(ctx context.Context, _ *call, next func(context.Context) error) error {
	from := origin.Incoming(ctx, s.tokens)
	_ = grpc.SetHeader(ctx, metadata.Pairs(origin.RequestIDHeader, from.RequestID))
	return next(origin.With(ctx, from))
}

// convertError gives an error its gRPC status, worded for people if the call comes from a page.
func convertError(ctx context.Context, _ *call, next func(context.Context) error) error {
	err := next(ctx)
	if err == nil {
		return nil
	}
	failure := apierr.From(err)
	if origin.From(ctx).Transport == origin.Web {
		failure = failure.ForPage()
	}
	return failure.GRPCStatus().Err()
}

// observe records a call's metrics, span and log line.
func (s *Server) observe(ctx context.Context, c *call, next func(context.Context) error) error {
	start := time.Now()
	ctx, end := s.calls.BeginRPC(continueTrace(ctx, c), c.method[1:])
	err := next(ctx)
	s.logCall(ctx, c, time.Since(start), err)
	end(err)
	return err
}

// continueTrace joins the caller's trace. An internal call without one, such as a poll, does not start a trace.
func continueTrace(ctx context.Context, c *call) context.Context {
	if parents := metadata.ValueFromIncomingContext(ctx, telemetry.ParentHeader); len(parents) > 0 {
		if origin.From(ctx).FromComponent {
			return telemetry.Continue(ctx, parents[0])
		}
		return telemetry.ContinueUntrusted(ctx, parents[0])
	}
	if c.rule.IsInternal() {
		return telemetry.Untraced(ctx)
	}
	return ctx
}

func (s *Server) logCall(ctx context.Context, c *call, took time.Duration, err error) {
	level := slog.LevelInfo
	if c.rule.IsInternal() {
		level = slog.LevelDebug
	}
	code := apierr.Code("ok")
	if err != nil {
		code = apierr.From(err).Code
	}
	attrs := []slog.Attr{slog.String("method", c.method), slog.String("transport", string(origin.From(ctx).Transport))}
	if code == apierr.Internal {
		attrs = append(attrs, slog.String("error", err.Error()))
		if callerLeft := errors.Is(ctx.Err(), context.Canceled); !callerLeft {
			level = slog.LevelError
		}
	}
	s.log.LogAttrs(ctx, level, "rpc", append(attrs,
		slog.String("code", string(code)),
		slog.String("community", c.caller.CommunitySlug()),
		slog.String("actor_id", c.caller.GetActorId()),
		slog.Float64("duration_ms", float64(took.Microseconds())/1000))...)
}

func recoverPanic(ctx context.Context, _ *call, next func(context.Context) error) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("panic: %v\n%s", panicked, debug.Stack())
		}
	}()
	return next(ctx)
}

func checkInternal(ctx context.Context, c *call, next func(context.Context) error) error {
	if c.rule.IsInternal() && !origin.From(ctx).FromComponent {
		return apierr.New(apierr.Forbidden, "Only Hamlet's own components may call this.")
	}
	return next(ctx)
}

func tidyRequest(ctx context.Context, c *call, next func(context.Context) error) error {
	if err := decodingError(c.request); err != nil {
		return err
	}
	if err := input.Tidy(c.request); err != nil {
		return err
	}
	if c.rule.InCommunity && !c.rule.IsInternal() && communityOf(c.request) == "" {
		return apierr.Invalid("community", "is required")
	}
	return next(ctx)
}

// authorize resolves the caller, which charges their rate limit, and checks them against the rule.
func (s *Server) authorize(ctx context.Context, c *call, next func(context.Context) error) (err error) {
	ctx = authz.WithRule(ctx, c.rule)
	if c.rule.IsInternal() {
		return next(ctx)
	}
	c.caller.Caller, err = s.resolve(ctx, &accessv1.ResolveCallerRequest{
		Community: communityOf(c.request),
		Budget:    c.rule.Budget,
		Network:   c.rule.Network,
	})
	if err != nil {
		return err
	}
	if err := c.rule.Check(c.caller); err != nil {
		return err
	}
	from := origin.From(ctx)
	from.Charged = true
	return next(authz.WithCaller(origin.With(ctx, from), c.caller))
}

func validateRequest(ctx context.Context, c *call, next func(context.Context) error) error {
	if err := input.Validate(c.request); err != nil {
		return err
	}
	return next(ctx)
}

// communityOf is the slug that a request names, if any.
func communityOf(request proto.Message) string {
	if named, ok := request.(interface{ GetCommunity() string }); ok {
		return named.GetCommunity()
	}
	return ""
}
