package rpc

import (
	"context"
	"net"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/platform/certs"
	"github.com/hamlet/hamlet/internal/platform/replicas"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// Node is what every component is given: where it reports, where the others are, and how it authenticates to them.
type Node struct {
	telemetry.Telemetry `env:"-"`

	PublicURL         links.Site `env:"HAMLET_PUBLIC_URL,notEmpty" format:"site" doc:"Where users reach the gateway. Every URL that Hamlet hands out starts with it."`
	ServiceToken      string     `env:"HAMLET_SERVICE_TOKEN,notEmpty" format:"secret" doc:"The secret by which components authenticate to each other, of at least 16 characters"`
	OtherServiceToken string     `env:"HAMLET_OTHER_SERVICE_TOKEN" format:"secret" doc:"A token that is accepted too, but never sent, for use during a rotation"`
	Addresses         Addresses
	TLS               certs.Files
	// Resolver finds the other components' replicas. If it is nil, the system's resolver does.
	Resolver replicas.Lookup
	// Draining is closed when the component is told to stop. It serves on for HAMLET_SHUTDOWN_DELAY.
	Draining <-chan struct{}
}

// AcceptedTokens are the service tokens that other components may show.
func (n Node) AcceptedTokens() []string { return []string{n.ServiceToken, n.OtherServiceToken} }

// Problems implements settings.Validator.
func (n Node) Problems() []string { return n.TLS.Problems() }

func (n Node) credentials() credentials.TransportCredentials {
	if !n.TLS.Enabled() {
		return insecure.NewCredentials()
	}
	return reloadingTLS{credentials.NewTLS(n.TLS.Server()), n.TLS}
}

// reloadingTLS reloads the certificate files for each client connection. [certs.Files.Server] does the same for servers.
type reloadingTLS struct {
	credentials.TransportCredentials
	files certs.Files
}

func (r reloadingTLS) ClientHandshake(ctx context.Context, authority string, conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	config, err := r.files.Load()
	if err != nil {
		return nil, nil, err
	}
	return credentials.NewTLS(config).ClientHandshake(ctx, authority, conn)
}

func (r reloadingTLS) Clone() credentials.TransportCredentials { return r }
