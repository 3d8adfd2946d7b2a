package web

import (
	"bytes"
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
)

// metered counts all of a visit's reads as one request against the rate limit, and reserves their responses' size in the gateway's
// memory budget.
type metered struct{ grpc.ClientConnInterface }

func (m metered) Invoke(ctx context.Context, method string, request, response any, options ...grpc.CallOption) error {
	v, _ := ctx.Value(visitKey{}).(*visit)
	rule := authz.Rules()[method]
	if rule.IsInternal() {
		return m.ClientConnInterface.Invoke(ctx, method, request, response, options...)
	}
	if rule.ReadOnly && v.charged {
		from := origin.From(ctx)
		from.Charged = true
		ctx = origin.With(ctx, from)
	}
	err := m.ClientConnInterface.Invoke(ctx, method, request, response, options...)
	v.charged = v.charged || !apierr.Is(err, apierr.RateLimited)
	if !rule.ReadOnly {
		_, isIdempotent := request.(interface{ GetIdempotencyKey() string })
		v.wrote = v.wrote || err == nil
		v.mayHaveWritten = v.mayHaveWritten || apierr.Is(err, apierr.Internal) && !isIdempotent
		// The write has already happened, so its response must not fail for lack of memory.
		return err
	}
	if err != nil {
		return err
	}
	const decodedFactor = 3 // A decoded message takes about this many times its encoded size.
	message, _ := response.(proto.Message)
	return httpserve.Reserve(ctx, decodedFactor*proto.Size(message))
}

// pageBuffer holds a page while it is rendered. Writes fail once the visitor disconnects or the memory budget runs out.
type pageBuffer struct {
	ctx      context.Context
	html     bytes.Buffer
	reserved int
}

func (b *pageBuffer) Write(chunk []byte) (int, error) {
	const (
		step   = 64 << 10 // Memory is reserved only once this much is unaccounted for.
		copies = 3
	)
	if unreserved := b.html.Len() + len(chunk) - b.reserved; unreserved > step {
		if err := b.ctx.Err(); err != nil {
			return 0, err
		}
		if err := httpserve.Reserve(b.ctx, copies*unreserved); err != nil {
			return 0, err
		}
		b.reserved += unreserved
	}
	return b.html.Write(chunk)
}
