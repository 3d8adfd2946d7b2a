// Package search is the service that keeps the index and answers from it.
package search

import (
	"context"
	"errors"
	"log/slog"
	"net"

	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/events"
	"github.com/hamlet/hamlet/internal/links"
	"github.com/hamlet/hamlet/internal/rpc"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/engine"
	"github.com/hamlet/hamlet/services/search/internal/indexer"
	"github.com/hamlet/hamlet/services/search/internal/network"
	"github.com/hamlet/hamlet/services/search/internal/store"
)

// Config is all that the service needs from outside.
type Config struct {
	Log           *slog.Logger
	DatabaseURL   string
	NATSURL       string
	ServiceToken  string
	PublicURL     links.Site
	CommunityAddr string
	// CacheBytes is how much of the indexes to keep in memory.
	CacheBytes int
}

// Migrate creates the service's schema or brings it up to date.
func Migrate(ctx context.Context, log *slog.Logger, databaseURL string) error {
	return db.Schema.Migrate(ctx, log, databaseURL)
}

// Run serves until ctx ends, and returns once the calls under way have finished.
func Run(ctx context.Context, config Config, listener net.Listener) error {
	pool, err := db.Schema.Open(ctx, config.Log, config.DatabaseURL)
	if err != nil {
		if errors.Is(err, ctx.Err()) {
			return nil
		}
		return err
	}
	defer pool.Close()
	community, err := rpc.Dial(config.CommunityAddr, config.ServiceToken)
	if err != nil {
		return err
	}
	defer community.Close()
	bus, err := events.Connect(config.Log, config.NATSURL)
	if err != nil {
		return err
	}
	defer bus.Close()

	directory := network.NewDirectory(accessv1.NewAccessServiceClient(community))
	segments := store.New(config.CacheBytes)
	ix := indexer.New(config.Log, pool, communityv1.NewFeedServiceClient(community), directory, segments)
	if err := bus.Watch(ix.Notice); err != nil {
		return err
	}
	server := rpc.NewServer(config.Log, config.ServiceToken, authz.AskCommunity(community))
	searchv1.RegisterSearchServiceServer(server, &engine.Engine{Pool: pool, Store: segments, Site: config.PublicURL, Network: directory, Hurry: ix.Hurry})

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Serve(ctx, listener) })
	group.Go(func() error {
		ix.Run(ctx)
		return nil
	})
	return group.Wait()
}
