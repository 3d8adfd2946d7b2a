package rpc

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/grpc"

	"github.com/hamlet/hamlet/internal/platform/component"
)

// Addresses says where the components are. Each is required by those that call it.
type Addresses struct {
	Community string `env:"HAMLET_COMMUNITY_ADDR" format:"addresses" doc:"The community service's replicas. Each such setting is host:port or a list of those, and a name may resolve to several."`
	Search    string `env:"HAMLET_SEARCH_ADDR" format:"addresses" doc:"The search service's replicas"`
	Approvals string `env:"HAMLET_APPROVALS_ADDR" format:"addresses" doc:"The approvals service's replicas"`
	Webhook   string `env:"HAMLET_WEBHOOK_ADDR" format:"addresses" doc:"The webhook service's replicas"`
	MCPBridge string `env:"HAMLET_MCP_BRIDGE_ADDR" format:"addresses" doc:"The MCP bridge's replicas"`
}

// Services is a connection to several services, which sends each call to the one that owns it.
type Services map[component.Name]*grpc.ClientConn

// DialServices dials, as [Node.Dial] does, each service that has an address.
func (n Node) DialServices() (Services, error) {
	services := Services{}
	for name, address := range map[component.Name]string{
		component.Community: n.Addresses.Community,
		component.Search:    n.Addresses.Search,
		component.Approvals: n.Addresses.Approvals,
		component.Webhook:   n.Addresses.Webhook,
	} {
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
func (s Services) NewStream(
	ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	conn, err := s.owner(method)
	if err != nil {
		return nil, err
	}
	return conn.NewStream(ctx, desc, method, options...)
}

// owner picks the connection by the area in "/hamlet.<area>.v1.Service/Method". The area is the service's name,
// except that the community service also serves "access".
func (s Services) owner(method string) (*grpc.ClientConn, error) {
	area, _, _ := strings.Cut(strings.TrimPrefix(method, "/hamlet."), ".")
	name := component.Name(area)
	if area == "access" {
		name = component.Community
	}
	if s[name] == nil {
		return nil, fmt.Errorf("this component has no address for %s", method)
	}
	return s[name], nil
}
