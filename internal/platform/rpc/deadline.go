package rpc

import (
	"context"
	"time"

	"google.golang.org/grpc/tap"
)

// requestPatience keeps a client that opens a call and sends nothing from holding its turn until a distant deadline.
const requestPatience = 10 * time.Second

type arrivalKey struct{}

// withDeadline works on the stream itself, since no context of a handler's can end its wait for the request.
func (s *Server) withDeadline(ctx context.Context, call *tap.Info) (context.Context, error) {
	deadline, declared := s.deadlines[call.FullMethodName]
	if !declared {
		return ctx, nil
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	return context.WithValue(ctx, arrivalKey{}, time.AfterFunc(requestPatience, cancel)), nil
}

// arrived leaves the call all the time that its RPC declares.
func arrived(ctx context.Context) {
	impatience, _ := ctx.Value(arrivalKey{}).(*time.Timer)
	impatience.Stop()
}
