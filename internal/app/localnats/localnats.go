// Package localnats runs a NATS server inside this process, for `hamlet dev` and tests.
package localnats

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/hamlet/hamlet/internal/app/ports"
)

// Server is NATS with JetStream, on loopback.
type Server struct {
	// URL has the token that clients need.
	URL string

	options server.Options
	nats    *server.Server
}

// Start runs a server that keeps its streams in dir.
func Start(ctx context.Context, dir string) (*Server, error) {
	address, err := ports.Reserve(ctx)
	if err != nil {
		return nil, err
	}
	s := &Server{options: server.Options{
		Host:          address.Addr().String(),
		Port:          int(address.Port()),
		Authorization: rand.Text(),
		JetStream:     true,
		StoreDir:      dir,
		NoSigs:        true,
		NoLog:         true,
	}}
	return s, s.Resume()
}

// Resume starts a stopped server again, at the same URL.
func (s *Server) Resume() (err error) {
	options := s.options
	if s.nats, err = server.NewServer(&options); err != nil {
		return fmt.Errorf("start NATS: %w", err)
	}
	s.nats.Start()
	if !s.nats.ReadyForConnections(10 * time.Second) {
		s.Stop()
		return errors.New("NATS did not start")
	}
	s.URL = (&url.URL{Scheme: "nats", User: url.User(options.Authorization), Host: s.nats.Addr().String()}).String()
	return nil
}

// Erase stops the server and deletes its data.
func (s *Server) Erase() error {
	s.Stop()
	return os.RemoveAll(s.options.StoreDir)
}

// Stop ends the server and waits for it.
func (s *Server) Stop() {
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
}
