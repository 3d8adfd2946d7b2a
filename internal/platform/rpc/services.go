package rpc

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/grpc"
)

// Addresses says where the services are: each is host:port, or a comma-separated list of replicas.
type Addresses struct{ Community, Search, Approvals, Webhook string }

// Services is a connection to several services, which sends each call to the one that owns it.
type Services map[string]*grpc.ClientConn

// DialServices dials, as [Node.Dial] does, each service that has an address.
func (n Node) DialServices(at Addresses) (Services, error) {
	services := Services{}
	for name, address := range map[string]string{"community": at.Community, "search": at.Search, "approvals": at.Approvals, "webhook": at.Webhook} {
		if address == "" {
			continue
		}
		conn, err := n.Dial(address)
		if err != nil {
			services.Close()
			return nil, err
		}
		services[name] = conn
	}
	return services, nil
}

// Close ends every connection.
func (s Services) Close() {
	for _, conn := range s {
		_ = conn.Close()
	}
}

// Invoke implements [grpc.ClientConnInterface].
func (s Services) Invoke(ctx context.Context, method string, request, response any, options ...grpc.CallOption) error {
	conn, err := s.owner(method)
	if err != nil {
		return err
	}
	return conn.Invoke(ctx, method, request, response, options...)
}

// NewStream implements [grpc.ClientConnInterface].
func (s Services) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	conn, err := s.owner(method)
	if err != nil {
		return nil, err
	}
	return conn.NewStream(ctx, desc, method, options...)
}

// owner goes by the area in "/hamlet.<area>.v1.Service/Method", which but for access is a service's name.
func (s Services) owner(method string) (*grpc.ClientConn, error) {
	name, _, _ := strings.Cut(strings.TrimPrefix(method, "/hamlet."), ".")
	if name == "access" {
		name = "community"
	}
	if s[name] == nil {
		return nil, fmt.Errorf("this part has no address for %s", method)
	}
	return s[name], nil
}
