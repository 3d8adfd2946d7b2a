package rpc

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/auth/authz"
)

// interceptStream reads a server stream's one request ahead of its handler, so that the same interceptors can check it.
func (s *Server) interceptStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	rule, declared := authz.Rules()[info.FullMethod]
	if !declared {
		return handler(service, stream)
	}
	request := apischema.NewMessage(rule.Method.Input())
	if err := stream.RecvMsg(request); err != nil {
		return err
	}
	return s.intercept(stream.Context(), info.FullMethod, request, func(ctx context.Context) error {
		return handler(service, checkedStream{ServerStream: stream, ctx: ctx, request: request})
	})
}

type checkedStream struct {
	grpc.ServerStream
	ctx     context.Context
	request proto.Message
}

func (s checkedStream) Context() context.Context { return s.ctx }

func (s checkedStream) RecvMsg(request any) error {
	message, _ := request.(proto.Message)
	proto.Merge(message, s.request)
	return nil
}

// Send gives up on a client that has stalled, which stream.Send would wait for until the handler returns.
func Send[Message any](stream grpc.ServerStreamingServer[Message], message *Message) error {
	const timeout = time.Minute
	sent := make(chan error, 1)
	go func() { sent <- stream.Send(message) }()
	ctx, cancel := context.WithTimeout(stream.Context(), timeout)
	defer cancel()
	select {
	case err := <-sent:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
