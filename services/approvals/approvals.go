// Package approvals is the service that keeps held writes, and people's decisions on them.
package approvals

import (
	"context"
	"log/slog"
	"net"
	"time"

	"github.com/hamlet/hamlet/internal/api/links"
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

// Config is all that the service needs to know.
type Config struct {
	rpc.Node
	DatabaseURL string
	NATS        events.Config
	PublicURL   links.Site
	Services    rpc.Addresses
}

// Migrate creates or upgrades the service's schema.
func Migrate(ctx context.Context, log *slog.Logger, databaseURL string) error {
	return db.Schema.Migrate(ctx, log, databaseURL)
}

// Run serves gRPC on the listener until ctx ends.
func Run(ctx context.Context, config Config, listener net.Listener) error {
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
	services, err := config.DialServices(config.Services)
	if err != nil {
		return err
	}
	defer services.Close()

	service := &queue.Service{
		Log: config.Log, DB: db.New(pool), Outbox: events.NewOutbox("approvals", bus, pool), Site: config.PublicURL,
		Decisions: authz.NewWriteQueue(authz.AskCommunity(services)),
		Access:    accessv1.NewAccessServiceClient(services), Threads: communityv1.NewThreadServiceClient(services), Search: searchv1.NewSearchServiceClient(services),
		Rehearsals: communityv1.NewRehearsalServiceClient(services),
	}
	if err := bus.Watch(service.Notice); err != nil {
		return err
	}
	config.Gauge("hamlet_approvals_pending", "Held writes that wait for a person.", service.DB.CountAllPending)
	config.Gauge("hamlet_approvals_pending_age_seconds", "How long the oldest held write has waited for a person.", service.DB.OldestPendingAge)
	config.Gauge("hamlet_approvals_unapplied_age_seconds", "How long the oldest approved write has waited to be applied.", service.DB.OldestUnappliedAge)
	server := config.NewServer(authz.AskCommunity(services))
	approvalsv1.RegisterApprovalServiceServer(server, service)
	approvalsv1.RegisterHoldServiceServer(server, service)
	return server.Serve(ctx, listener,
		service.Outbox.Relay,
		bus.Consume(events.ApprovalsSettle, service.Settle),
		bus.Consume(events.ApprovalsErase, service.Outbox.Erase(service)),
		periodic.Job(config.Log, "sweeping approvals", 2*time.Second, service.Sweep),
		periodic.Job(config.Log, "erasing old drafts", 10*time.Second, service.EraseOldDrafts),
	)
}
