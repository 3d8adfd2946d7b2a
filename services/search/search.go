// Package search is the service that keeps the index and answers from it.
package search

import (
	"context"
	"log/slog"
	"net"
	"time"

	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/periodic"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/engine"
	"github.com/hamlet/hamlet/services/search/internal/indexer"
	"github.com/hamlet/hamlet/services/search/internal/insights"
	"github.com/hamlet/hamlet/services/search/internal/network"
	"github.com/hamlet/hamlet/services/search/internal/store"
)

// Config is the service's own settings.
type Config struct {
	Database  database.Config
	NATS      events.Config
	CacheMB   int `env:"HAMLET_SEARCH_CACHE_MB" envDefault:"64" format:"count" doc:"Memory for the index. Allow 40 for each million posts that are often searched, counting posts on the network twice. What does not fit is read again for each search."`
	Embedding Embedding
}

// Problems implements settings.Validator. Three indexers, the merger and the purge must leave a connection for searches.
func (c Config) Problems() []string { return c.Database.CheckPoolSize(6) }

// MinHeapBytes leaves room for the cache, and for any model with its vectors.
func (c Config) MinHeapBytes() int64 {
	megabytes := c.CacheMB + 80
	if c.Embedding.Model != NoModel {
		megabytes += 200
	}
	return int64(megabytes) << 20
}

// Migrate creates the service's schema or brings it up to date.
func Migrate(ctx context.Context, log *slog.Logger, databaseURL string) error {
	return db.Schema.Migrate(ctx, log, databaseURL)
}

// Run serves until ctx ends, and returns once the calls in flight have finished.
func Run(ctx context.Context, node rpc.Node, config Config, listener net.Listener) error {
	link, err := db.Schema.Link(ctx, node.Telemetry, config.Database)
	if err != nil {
		return err
	}
	defer link.Close()
	pool := link.Pool
	community, err := node.Dial(node.Addresses.Community)
	if err != nil {
		return err
	}
	defer community.Close()
	bus, err := events.Connect(ctx, node.Telemetry, config.NATS, node.ServiceToken, link.IsUp)
	if err != nil {
		return err
	}
	defer bus.Close()

	directory := network.NewDirectory(accessv1.NewAccessServiceClient(community))
	segments := store.New(config.CacheMB << 20)
	feed := communityv1.NewFeedServiceClient(community)
	ix := indexer.New(node.Telemetry, pool, feed, directory, segments)
	if err := bus.Watch(ix.HandleEvent); err != nil {
		return err
	}
	vectorIndex := newVectors(node.Telemetry, pool, config.Embedding)
	server := node.NewServer(authz.RemoteResolver(community))
	recorder := &insights.Recorder{Telemetry: node.Telemetry, Pool: pool, Vectors: vectorIndex, Feed: feed, Enqueue: ix.Enqueue}
	searchEngine := &engine.Engine{
		Recorder: recorder,
		Pool:     pool,
		Store:    segments,
		Vectors:  vectorIndex,
		Site:     node.PublicURL,
		Network:  directory,
		Feed:     feed,
		Enqueue:  ix.Enqueue,
		Verdicts: node.Counter("hamlet_suggestions_total",
			"Questions that were answered, by confidence. Only high deflects.", "transport", "confidence", "mode"),
	}
	searchv1.RegisterSearchServiceServer(server, searchEngine)
	searchv1.RegisterInsightServiceServer(server, insights.NewService(recorder, searchEngine))

	return server.Serve(ctx, listener, link.Watch(server.SetHealthy), ix.Run, vectorIndex.Run, recorder.Run,
		bus.Consume(events.SearchRedact, events.RemoteRedactions(community).Handler(ix.Redact)),
		periodic.Job(node.Telemetry, "pruning questions", time.Hour, db.New(pool).PruneQuestions))
}
