package rpc

import (
	"context"

	"google.golang.org/grpc"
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
