package rpc

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/apierr"
)

func (s *Server) guardUnary(m method, generated grpc.MethodHandler) grpc.MethodHandler {
	return func(service any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (response any, err error) {
		err = s.intercept(ctx, m, func(ctx context.Context, admit admitter) (err error) {
			response, err = generated(service, ctx,
				func(request any) error { return receive(decode, request) },
				func(_ context.Context, request any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
					admitted, err := admit(request)
					if err != nil {
						return nil, err
					}
					return handler(admitted, request)
				})
			return err
		})
		return response, err
	}
}

func (s *Server) guardStream(m method, generated grpc.StreamHandler) grpc.StreamHandler {
	return func(service any, stream grpc.ServerStream) error {
		return s.intercept(stream.Context(), m, func(ctx context.Context, admit admitter) error {
			return generated(service, &guardedStream{ServerStream: stream, ctx: ctx, admit: admit})
		})
	}
}

// guardedStream admits the request of a server stream, which its handler reads before all else.
type guardedStream struct {
	grpc.ServerStream
	ctx   context.Context
	admit admitter
}

func (g *guardedStream) Context() context.Context { return g.ctx }

func (g *guardedStream) RecvMsg(request any) (err error) {
	if err := receive(g.ServerStream.RecvMsg, request); err != nil {
		return err
	}
	g.ctx, err = g.admit(request)
	return err
}

// receive decodes the request itself, from the unknown fields of an empty message,
// because gRPC answers invalid UTF-8 with an internal error before we could say better.
func receive(read func(any) error, request any) error {
	raw := &emptypb.Empty{}
	if err := read(raw); err != nil {
		return apierr.New(apierr.InvalidRequest, "The request cannot be read: %s", status.Convert(err).Message())
	}
	message, _ := request.(proto.Message)
	if err := proto.Unmarshal(raw.ProtoReflect().GetUnknown(), message); err != nil {
		return apierr.New(apierr.InvalidRequest, "The request cannot be read: %v", err)
	}
	return nil
}
