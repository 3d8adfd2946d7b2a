// Package search is the service that keeps the index and answers from it.
package search

import (
	"context"
	"log/slog"
	"net"

	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/links"
	"github.com/hamlet/hamlet/internal/rpc"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
)

// Config is all that the service needs from outside.
type Config struct {
	Log           *slog.Logger
	DatabaseURL   string
	NATSURL       string
	ServiceToken  string
	PublicURL     links.Site
	CommunityAddr string
}

// Migrate creates the service's schema or brings it up to date.
func Migrate(ctx context.Context, log *slog.Logger, databaseURL string) error {
	return db.Schema.Migrate(ctx, log, databaseURL)
}

// Run serves until ctx ends, and returns once the calls under way have finished.
func Run(ctx context.Context, config Config, listener net.Listener) error {
	community, err := rpc.Dial(config.CommunityAddr, config.ServiceToken)
	if err != nil {
		return err
	}
	defer community.Close()

	server := rpc.NewServer(config.Log, config.ServiceToken, authz.AskCommunity(community))
	searchv1.RegisterSearchServiceServer(server, searchv1.UnimplementedSearchServiceServer{})
	return server.Serve(ctx, listener)
}
