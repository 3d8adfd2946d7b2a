// Package webhook is the service that delivers a community's events to its webhook endpoints.
package webhook

import (
	"context"
	"log/slog"
	"net"
	"net/netip"
	"time"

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

// Config is the service's own settings.
type Config struct {
	Database database.Config
	NATS     events.Config

	EncryptionKey string          `env:"HAMLET_WEBHOOK_ENCRYPTION_KEY,notEmpty" format:"secret" doc:"Encrypts webhooks' secrets, with at least 16 characters. If it changes, every secret must be rotated. hamlet dev keeps one in its folder."`
	AllowedRanges []netip.Prefix  `env:"HAMLET_WEBHOOK_ALLOW_CIDRS" format:"ranges" doc:"The non-public ranges that webhooks may reach"`
	RetrySchedule []time.Duration `env:"HAMLET_WEBHOOK_RETRY_SCHEDULE" envDefault:"5s,5m,30m,2h,5h,10h,14h,20h,24h" format:"waits" doc:"The waits between attempts at a delivery"`
}

// Problems implements settings.Validator.
func (c Config) Problems() []string { return c.Database.CheckPoolSize(2) }

// Migrate creates or upgrades the service's schema.
func Migrate(ctx context.Context, log *slog.Logger, databaseURL string) error {
	return db.Schema.Migrate(ctx, log, databaseURL)
}

// Run serves gRPC on the listener, and delivers, until ctx ends.
func Run(ctx context.Context, node rpc.Node, config Config, listener net.Listener) error {
	box, err := secrets.NewBox(config.EncryptionKey)
	if err != nil {
		return err
	}
	link, err := db.Schema.Link(ctx, node.Telemetry, config.Database)
	if err != nil {
		return err
	}
	defer link.Close()
	pool := link.Pool
	bus, err := events.Connect(ctx, node.Telemetry, config.NATS, node.ServiceToken, link.IsUp)
	if err != nil {
		return err
	}
	defer bus.Close()
	community, err := node.Dial(node.Addresses.Community)
	if err != nil {
		return err
	}
	defer community.Close()

	queries := db.New(pool)
	outbox := events.NewOutbox("webhook", bus, pool)
	dispatcher := delivery.NewDispatcher(delivery.Config{
		Log: node.Log, Pool: pool, Outbox: outbox, Box: box, Policy: config.AllowedRanges, RetrySchedule: config.RetrySchedule,
		Access:   accessv1.NewAccessServiceClient(community),
		Attempts: node.Counter("hamlet_webhook_attempts_total", "Attempts at a delivery, by whether the receiver took it.", "outcome"),
	})
	node.Gauge("hamlet_webhook_due_age_seconds", "How long the oldest delivery has been due.", queries.OldestDueAge)
	node.Gauge("hamlet_webhook_endpoints_disabled", "Endpoints that were disabled for failing.", queries.CountDisabledEndpoints)
	server := node.NewServer(authz.RemoteResolver(community))
	webhookv1.RegisterWebhookServiceServer(server, &endpoints.Service{
		DB: queries, Outbox: outbox, Box: box, Policy: config.AllowedRanges, Site: node.PublicURL, WakeDispatcher: dispatcher.Wake,
		Writes: rpc.NewWriteQueue(authz.RemoteResolver(community)),
	})
	return server.Serve(ctx, listener,
		link.Watch(server.SetHealthy),
		outbox.Relay,
		bus.Consume(events.WebhookErase, outbox.Erase(dispatcher, events.RemoteRedactions(community))),
		bus.Consume(events.WebhookEnqueue, dispatcher.Enqueue),
		dispatcher.Run,
		periodic.Job(node.Telemetry, "pruning deliveries", time.Hour, dispatcher.Prune),
	)
}
