// Package approvals is the service that stores writes held for approval, and people's decisions on them.
package approvals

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
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/approvals/internal/db"
	"github.com/hamlet/hamlet/services/approvals/internal/queue"
)

// Config is the service's own settings.
type Config struct {
	Database database.Config
	NATS     events.Config
}

// Problems implements settings.Validator.
func (c Config) Problems() []string { return c.Database.CheckPoolSize(2) }

// Migrate creates or upgrades the service's schema.
func Migrate(ctx context.Context, log *slog.Logger, databaseURL string) error {
	return db.Schema.Migrate(ctx, log, databaseURL)
}

// Run serves gRPC on the listener until ctx ends.
func Run(ctx context.Context, node rpc.Node, config Config, listener net.Listener) error {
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
	services, err := node.DialServices()
	if err != nil {
		return err
	}
	defer services.Close()

	service := &queue.Service{
		Log:       node.Log,
		DB:        db.New(pool),
		Outbox:    events.NewOutbox("approvals", bus, pool),
		Site:      node.PublicURL,
		Decisions: rpc.NewWriteQueue(authz.RemoteResolver(services)),
		Access:    accessv1.NewAccessServiceClient(services),
		Threads:   communityv1.NewThreadServiceClient(services),
		Search:    searchv1.NewSearchServiceClient(services),
		Insights:  searchv1.NewInsightServiceClient(services),
		DryRuns:   communityv1.NewDryRunServiceClient(services),
	}
	if err := bus.Watch(service.WakeApprover); err != nil {
		return err
	}
	node.Gauge("hamlet_approvals_pending", "Held writes that wait for a person.", service.DB.CountAllPending)
	node.Gauge("hamlet_approvals_pending_age_seconds", "How long the oldest held write has waited for a person.",
		service.DB.OldestPendingAge)
	node.Gauge("hamlet_approvals_unapplied_age_seconds", "How long the oldest approved write has waited to be applied.",
		service.DB.OldestUnappliedAge)
	server := node.NewServer(authz.RemoteResolver(services))
	approvalsv1.RegisterApprovalServiceServer(server, service)
	approvalsv1.RegisterHoldServiceServer(server, service)
	return server.Serve(ctx, listener,
		link.Watch(server.SetHealthy),
		service.Outbox.Relay,
		bus.Consume(events.ApprovalsSettle, service.Settle),
		bus.Consume(events.ApprovalsExpire, service.ExpireOfRequester),
		bus.Consume(events.ApprovalsErase, service.Outbox.Erase(service, events.RemoteRedactions(services))),
		periodic.Job(node.Telemetry, "sweeping approvals", 2*time.Second, service.Sweep),
		periodic.Job(node.Telemetry, "erasing old drafts", 10*time.Second, service.EraseOldDrafts),
	)
}
