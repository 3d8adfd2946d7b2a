// Package origin carries the facts of a request from the edge through every
// RPC, log line and event that follows from it.
package origin

import (
	"context"
	"net/netip"
	"regexp"

	"github.com/google/uuid"
)

// Transport is the interface through which a request arrived.
type Transport string

// System is for what Hamlet does by itself.
const (
	Web    Transport = "web"
	REST   Transport = "rest"
	MCP    Transport = "mcp"
	GRPC   Transport = "grpc"
	System Transport = "system"
)

// Origin is where a request came from. It asserts no identity: each service
// authenticates the credential itself.
type Origin struct {
	RequestID     string
	Transport     Transport
	ClientAddress string // an IP address
	Authorization string // the caller's own header, "Bearer …"
	Charged       bool   // the request has been counted against its rate limit, and further RPCs on its behalf are not
	FromComponent bool   // whoever sent it holds the service token
}

// ClientKey is the client's address for rate and memory limits. An IPv6 address counts as its /64, which one machine usually owns.
func (o Origin) ClientKey() string {
	ip, err := netip.ParseAddr(o.ClientAddress)
	ip = ip.Unmap()
	if err != nil || ip.Is4() {
		return ip.String()
	}
	return netip.PrefixFrom(ip, 64).Masked().String()
}

type contextKey struct{}

// With returns a context whose RPCs and log lines carry o.
func With(ctx context.Context, o Origin) context.Context {
	return context.WithValue(ctx, contextKey{}, o)
}

// From returns the context's origin, which is zero outside a request.
func From(ctx context.Context) Origin {
	o, _ := ctx.Value(contextKey{}).(Origin)
	return o
}

var wellFormedID = regexp.MustCompile(`^[A-Za-z0-9._:/+=-]{1,128}$`)

// RequestID keeps a well-formed incoming id, and otherwise makes one.
func RequestID(incoming string) string {
	if wellFormedID.MatchString(incoming) {
		return incoming
	}
	return uuid.NewString()
}
