// Package search is the service that keeps the index and answers from it.
package search

import (
	"context"
	"log/slog"
	"net"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/rpc"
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
	rpc.Node
	DatabaseURL   string
	NATS          events.Config
	PublicURL     links.Site
	CommunityAddr string
	// CacheBytes is how much of the indexes to keep in memory.
	CacheBytes int
	Embedding  Embedding
}

// Migrate creates the service's schema or brings it up to date.
func Migrate(ctx context.Context, log *slog.Logger, databaseURL string) error {
	return db.Schema.Migrate(ctx, log, databaseURL)
}

// Run serves until ctx ends, and returns once the calls under way have finished.
func Run(ctx context.Context, config Config, listener net.Listener) error {
	pool, err := db.Schema.Open(ctx, config.Log, config.DatabaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	database.Observe(config.Telemetry, pool)
	community, err := config.Dial(config.CommunityAddr)
	if err != nil {
		return err
	}
	defer community.Close()
	bus, err := events.Connect(config.Telemetry, config.NATS, config.ServiceToken)
	if err != nil {
		return err
	}
	defer bus.Close()

	directory := network.NewDirectory(accessv1.NewAccessServiceClient(community))
	segments := store.New(config.CacheBytes)
	feed := communityv1.NewFeedServiceClient(community)
	ix := indexer.New(config.Telemetry, pool, feed, directory, segments)
	if err := bus.Watch(ix.Notice); err != nil {
		return err
	}
	vectorIndex := newVectors(config.Telemetry, pool, config.Embedding)
	server := config.NewServer(authz.AskCommunity(community))
	searchv1.RegisterSearchServiceServer(server, &engine.Engine{
		Pool: pool, Store: segments, Vectors: vectorIndex, Site: config.PublicURL, Network: directory, Feed: feed, Hurry: ix.Hurry,
		Verdicts: config.Counter("hamlet_suggestions_total", "Questions that were answered, by the verdict. Only high deflects.", "transport", "confidence", "mode"),
	})

	return server.Serve(ctx, listener, ix.Run, vectorIndex.Run)
}
