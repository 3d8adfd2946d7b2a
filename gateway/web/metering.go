package web

import (
	"bytes"
	"cmp"
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
)

// metered counts all the reads of a visit as one request against the rate limit, and what they return against the gateway's memory.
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
		_, isSafeToRepeat := request.(interface{ GetIdempotencyKey() string })
		v.wrote = v.wrote || err == nil
		v.mayHaveWritten = v.mayHaveWritten || apierr.Is(err, apierr.Internal) && !isSafeToRepeat
		// A write's answer is never refused, since the write has happened.
		return err
	}
	if err != nil {
		return err
	}
	const decodedSize = 3 // times the encoded
	message, _ := response.(proto.Message)
	return httpserve.Reserve(ctx, decodedSize*proto.Size(message))
}

// pageBuffer holds a page while it is drawn. It fails once the visitor has left, or the gateway is out of memory for it.
type pageBuffer struct {
	ctx  context.Context
	html bytes.Buffer
	paid int
}

func (b *pageBuffer) Write(part []byte) (int, error) {
	const free, copies = 64 << 10, 3
	if owed := b.html.Len() + len(part) - b.paid; owed > free {
		if err := cmp.Or(b.ctx.Err(), httpserve.Reserve(b.ctx, copies*owed)); err != nil {
			return 0, err
		}
		b.paid += owed
	}
	return b.html.Write(part)
}
