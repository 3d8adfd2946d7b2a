package rpc

import (
	"context"
	"net"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/hamlet/hamlet/internal/platform/certs"
	"github.com/hamlet/hamlet/internal/platform/replicas"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// Node is one replica among the parts: how it reports, and how it proves itself to the others.
type Node struct {
	telemetry.Telemetry
	ServiceToken string
	TLS          certs.Files
	// Resolver finds the other parts' replicas. If it is nil, the system's does.
	Resolver replicas.Lookup
}

func (n Node) credentials() credentials.TransportCredentials {
	if !n.TLS.Enabled() {
		return insecure.NewCredentials()
	}
	return renewable{credentials.NewTLS(n.TLS.Server()), n.TLS}
}

// renewable reads a client's files for each connection, as a server's configuration does by itself.
type renewable struct {
	credentials.TransportCredentials
	files certs.Files
}

func (r renewable) ClientHandshake(ctx context.Context, authority string, conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	config, err := r.files.Load()
	if err != nil {
		return nil, nil, err
	}
	return credentials.NewTLS(config).ClientHandshake(ctx, authority, conn)
}

func (r renewable) Clone() credentials.TransportCredentials { return r }
