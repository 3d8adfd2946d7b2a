// Package webhook is the service that takes a community's events to its receivers.
package webhook

import (
	"context"
	"log/slog"
	"net"
	"net/netip"
	"time"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/periodic"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
	"github.com/hamlet/hamlet/services/webhook/internal/db"
	"github.com/hamlet/hamlet/services/webhook/internal/delivery"
	"github.com/hamlet/hamlet/services/webhook/internal/endpoints"
	"github.com/hamlet/hamlet/services/webhook/internal/secrets"
)

// Config is all that the service needs to know.
type Config struct {
	rpc.Node
	DatabaseURL   string
	NATS          events.Config
	PublicURL     links.Site
	CommunityAddr string
	// EncryptionKey protects endpoints' secrets at rest.
	EncryptionKey string
	// AllowedRanges are the non-public addresses that webhooks may reach.
	AllowedRanges []netip.Prefix
	// RetrySchedule is the waits between attempts.
	RetrySchedule []time.Duration
}

// Migrate creates or upgrades the service's schema.
func Migrate(ctx context.Context, log *slog.Logger, databaseURL string) error {
	return db.Schema.Migrate(ctx, log, databaseURL)
}

// Run serves gRPC on the listener, and delivers, until ctx ends.
func Run(ctx context.Context, config Config, listener net.Listener) error {
	box, err := secrets.NewBox(config.EncryptionKey)
	if err != nil {
		return err
	}
	pool, err := db.Schema.Open(ctx, config.Log, config.DatabaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	database.Observe(config.Telemetry, pool)
	bus, err := events.Connect(config.Telemetry, config.NATS, config.ServiceToken)
	if err != nil {
		return err
	}
	defer bus.Close()
	community, err := config.Dial(config.CommunityAddr)
	if err != nil {
		return err
	}
	defer community.Close()

	queries, outbox := db.New(pool), events.NewOutbox("webhook", bus, pool)
	dispatcher := delivery.NewDispatcher(delivery.Config{
		Log: config.Log, Pool: pool, Outbox: outbox, Box: box, Policy: config.AllowedRanges, RetrySchedule: config.RetrySchedule,
		Access:   accessv1.NewAccessServiceClient(community),
		Attempts: config.Counter("hamlet_webhook_attempts_total", "Attempts at a delivery, by whether the receiver took it.", "outcome"),
	})
	config.Gauge("hamlet_webhook_due_age_seconds", "How long the oldest delivery has been due.", queries.OldestDueAge)
	config.Gauge("hamlet_webhook_endpoints_disabled", "Endpoints that were disabled for failing.", queries.CountDisabledEndpoints)
	server := config.NewServer(authz.AskCommunity(community))
	webhookv1.RegisterWebhookServiceServer(server, &endpoints.Service{
		DB: queries, Outbox: outbox, Box: box, Policy: config.AllowedRanges, Site: config.PublicURL, Queued: dispatcher.Wake,
		Writes: authz.NewWriteQueue(authz.AskCommunity(community)),
	})
	return server.Serve(ctx, listener,
		outbox.Relay,
		bus.Consume(events.WebhookErase, outbox.Erase(dispatcher)),
		bus.Consume(events.WebhookEnqueue, dispatcher.Enqueue),
		dispatcher.Run,
		periodic.Job(config.Log, "pruning deliveries", time.Hour, dispatcher.Prune),
	)
}
