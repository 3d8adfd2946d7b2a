package origin

import (
	"context"
	"crypto/subtle"
	"net"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
)

// These name both gRPC metadata and HTTP headers. All but the first two are used only between components.
const (
	AuthorizationHeader = "authorization"
	RequestIDHeader     = "x-request-id"
	ServiceTokenHeader  = "x-hamlet-service-token"
	TransportHeader     = "x-hamlet-transport"
	ClientAddressHeader = "x-hamlet-client-address"
	chargedHeader       = "x-hamlet-charged"
)

// Incoming reads the origin of an RPC. A forwarded transport and address count only with the service token.
func Incoming(ctx context.Context, serviceTokens []string) Origin {
	first := func(key string) string {
		if values := metadata.ValueFromIncomingContext(ctx, key); len(values) > 0 {
			return values[0]
		}
		return ""
	}
	o := Origin{
		RequestID:     RequestID(first(RequestIDHeader)),
		Transport:     GRPC,
		Authorization: first(AuthorizationHeader),
		FromComponent: IsServiceToken(first(ServiceTokenHeader), serviceTokens),
	}
	if o.FromComponent {
		o.Transport = Transport(first(TransportHeader))
		o.ClientAddress = first(ClientAddressHeader)
		o.Charged = first(chargedHeader) == "true"
	} else if p, ok := peer.FromContext(ctx); ok {
		o.ClientAddress, _, _ = net.SplitHostPort(p.Addr.String())
	}
	return o
}

// Outgoing replaces an RPC's metadata with the context's origin, so that
// no client header is forwarded together with the service token.
func Outgoing(ctx context.Context, serviceToken string) context.Context {
	o := From(ctx)
	if o.Transport == "" {
		o.Transport = System
	}
	return metadata.NewOutgoingContext(ctx, metadata.Pairs(
		AuthorizationHeader, printable(o.Authorization),
		RequestIDHeader, o.RequestID,
		ServiceTokenHeader, serviceToken,
		TransportHeader, string(o.Transport),
		ClientAddressHeader, o.ClientAddress,
		chargedHeader, strconv.FormatBool(o.Charged),
	))
}

// IsServiceToken reports whether shown is one of the service tokens. Each comparison takes constant time.
func IsServiceToken(shown string, serviceTokens []string) bool {
	return shown != "" && slices.ContainsFunc(serviceTokens, func(token string) bool {
		return subtle.ConstantTimeCompare([]byte(shown), []byte(token)) == 1
	})
}

// printable replaces the bytes that gRPC forbids in metadata, so that a mistyped credential fails authentication, not the call.
func printable(header string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case r < ' ' || r > '~':
			return '?'
		default:
			return r
		}
	}, header)
}
