// Package community is the service that owns people, communities and their content.
// It is the only service that authenticates credentials and decides what a caller may see.
package community

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"time"

	"github.com/hamlet/hamlet/internal/platform/egress"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/keysem"
	"github.com/hamlet/hamlet/internal/platform/periodic"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/accounts"
	"github.com/hamlet/hamlet/services/community/internal/agents"
	"github.com/hamlet/hamlet/services/community/internal/articles"
	"github.com/hamlet/hamlet/services/community/internal/attachments"
	"github.com/hamlet/hamlet/services/community/internal/audit"
	"github.com/hamlet/hamlet/services/community/internal/communities"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/eraser"
	"github.com/hamlet/hamlet/services/community/internal/feed"
	"github.com/hamlet/hamlet/services/community/internal/flags"
	"github.com/hamlet/hamlet/services/community/internal/gate"
	"github.com/hamlet/hamlet/services/community/internal/groups"
	"github.com/hamlet/hamlet/services/community/internal/images"
	"github.com/hamlet/hamlet/services/community/internal/inbox"
	"github.com/hamlet/hamlet/services/community/internal/invites"
	"github.com/hamlet/hamlet/services/community/internal/leaks"
	"github.com/hamlet/hamlet/services/community/internal/mailer"
	"github.com/hamlet/hamlet/services/community/internal/members"
	"github.com/hamlet/hamlet/services/community/internal/messages"
	"github.com/hamlet/hamlet/services/community/internal/network"
	"github.com/hamlet/hamlet/services/community/internal/notify"
	"github.com/hamlet/hamlet/services/community/internal/oauth"
	"github.com/hamlet/hamlet/services/community/internal/provisioning"
	"github.com/hamlet/hamlet/services/community/internal/questions"
	"github.com/hamlet/hamlet/services/community/internal/ratelimit"
	"github.com/hamlet/hamlet/services/community/internal/ratings"
	"github.com/hamlet/hamlet/services/community/internal/redactions"
	"github.com/hamlet/hamlet/services/community/internal/submissions"
	"github.com/hamlet/hamlet/services/community/internal/tags"
	"github.com/hamlet/hamlet/services/community/internal/threads"
	"github.com/hamlet/hamlet/services/community/internal/transfer"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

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
	authPool, err := link.OpenPool(ctx)
	if err != nil {
		return err
	}
	bus, err := events.Connect(ctx, node.Telemetry, config.NATS, node.ServiceToken, link.IsUp)
	if err != nil {
		return err
	}
	defer bus.Close()
	approvals, err := node.Dial(node.Addresses.Approvals)
	if err != nil {
		return err
	}
	defer approvals.Close()

	outbox := events.NewOutbox("community", bus, pool)
	queries := db.New(pool)
	site := node.PublicURL
	writer := write.NewWriter(pool, site, outbox.Wake)
	limits := ratelimit.New(db.New(authPool), config.ReadsPerMinute, config.WritesPerMinute)
	resolver := &access.Service{DB: db.New(authPool), Limits: limits}
	approvalGate := &gate.Gate{Log: node.Log, Writer: writer, Site: site, Approvals: approvalsv1.NewHoldServiceClient(approvals)}
	threadService := &threads.Service{
		DB:        queries,
		Writer:    writer,
		Gate:      approvalGate,
		Approvals: approvalsv1.NewApprovalServiceClient(approvals),
		Holds:     approvalGate.Approvals,
		Site:      site,
	}
	err = approvalGate.Register(map[string]gate.Publisher{
		"create_topic":  threadService.PublishTopic,
		"create_reply":  threadService.PublishReply,
		"edit_post":     threadService.PublishEdit,
		"mark_solution": threadService.PublishSolution,
	})
	if err != nil {
		return err
	}
	questionService := &questions.Service{
		Log:        node.Log,
		DB:         queries,
		Site:       site,
		Approvals:  approvalGate.Approvals,
		Posts:      threadService.Posts,
		CheckSlots: keysem.New(1),
		Draining:   ctx.Done(),
	}
	networkService := &network.Service{DB: queries, Site: site, Gate: approvalGate, Threads: threadService, Questions: questionService}
	if err := bus.Watch(questionService.WakeWaiters); err != nil {
		return err
	}
	schedule := notify.Schedule{Enabled: config.Mail.Enabled(), DigestHour: config.DigestHour}
	writer.CheckPublished = leaks.Revoker{Mail: schedule}.Check
	notifier := notify.Notifier{DB: queries, Schedule: schedule}
	mail := &mailer.Service{Log: node.Log, DB: queries, Site: site, Config: config.Mail}
	node.Gauge("hamlet_mail_age_seconds", "How long the oldest mail has waited, leaving out those to addresses that bounce.",
		queries.OldestMailAge)
	imageQuota := images.Quota(config.ImageQuotaMB) << 20
	redactor := &redactions.Service{DB: queries, Writer: writer, Site: site}
	auditLog := &audit.Service{Pool: pool, Site: site}

	server := node.NewServer(resolver.ResolveCaller)
	accessv1.RegisterAccessServiceServer(server, resolver)
	communityv1.RegisterAccountServiceServer(server, &accounts.Service{
		DB:          queries,
		Writer:      writer,
		Passwords:   accounts.NewPasswords(),
		Limits:      limits,
		OpenSignUp:  config.SignUp == "open",
		Provider:    config.provider(node),
		NoPasswords: !config.PasswordSignIn,
		Site:        site,
		Mail:        schedule,
	})
	communityv1.RegisterCommunityServiceServer(server, &communities.Service{
		DB:           queries,
		Writer:       writer,
		Site:         site,
		OpenCreation: config.CommunityCreation == "anyone",
	})
	memberService := &members.Service{DB: queries, Writer: writer, Site: site}
	communityv1.RegisterMemberServiceServer(server, memberService)
	communityv1.RegisterBanServiceServer(server, memberService)
	communityv1.RegisterInviteServiceServer(server, &invites.Service{DB: queries, Writer: writer, Site: site, SendsMail: schedule.Enabled})
	communityv1.RegisterGroupServiceServer(server, &groups.Service{DB: queries, Writer: writer})
	communityv1.RegisterMessageServiceServer(server, &messages.Service{DB: queries, Writer: writer, Mail: schedule})
	communityv1.RegisterNotificationServiceServer(server, &inbox.Service{DB: queries, Writer: writer, Site: site})
	communityv1.RegisterRatingServiceServer(server, &ratings.Service{DB: queries, Writer: writer, Site: site, Mail: schedule})
	communityv1.RegisterMailServiceServer(server, mail)
	communityv1.RegisterAgentServiceServer(server, &agents.Service{DB: queries, Writer: writer})
	communityv1.RegisterOAuthServiceServer(server, &oauth.Service{
		Log:       node.Log,
		DB:        queries,
		Writer:    writer,
		Site:      site,
		Limits:    limits,
		AgentFor:  agents.ForClient,
		Documents: egress.Policy(config.OAuthAllowedRanges).Client(1),
	})
	communityv1.RegisterProvisioningServiceServer(server, &provisioning.Service{
		DB:     queries,
		Writer: writer,
		Limits: limits,
		Token:  config.SCIMToken,
		Issuer: config.OIDCIssuer,
	})
	communityv1.RegisterQuestionServiceServer(server, questionService)
	communityv1.RegisterThreadServiceServer(server, threadService)
	communityv1.RegisterArticleServiceServer(server, &articles.Service{DB: queries, Writer: writer, Site: site})
	communityv1.RegisterTagServiceServer(server, &tags.Service{DB: queries, Writer: writer})
	communityv1.RegisterAttachmentServiceServer(server, &attachments.Service{DB: queries, Writer: writer, Site: site, Quota: imageQuota})
	communityv1.RegisterRedactionServiceServer(server, redactor)
	communityv1.RegisterFlagServiceServer(server, &flags.Service{DB: queries, Writer: writer, Site: site})
	transfers := transfer.New(writer, imageQuota)
	communityv1.RegisterTransferServiceServer(server, transfers)
	communityv1.RegisterAuditServiceServer(server, auditLog)
	communityv1.RegisterNetworkServiceServer(server, networkService)
	communityv1.RegisterFeedServiceServer(server, &feed.Service{Pool: pool})
	communityv1.RegisterDryRunServiceServer(server, approvalGate)
	communityv1.RegisterSubmissionServiceServer(server, &submissions.Service{Writer: writer})

	return server.Serve(ctx, listener,
		link.Watch(server.SetHealthy),
		outbox.Relay,
		bus.Consume(events.CommunityApply, approvalGate.Apply),
		bus.Consume(events.CommunityAudit, auditLog.Record),
		bus.Consume(events.CommunityErase, outbox.Erase(notifier, resolver.DescribeRedaction)),
		bus.Consume(events.CommunityNotify, notifier.Handle),
		periodic.Job(node.Telemetry, "sending mail", time.Second, mail.SendDue),
		periodic.Job(node.Telemetry, "erasing deleted text", time.Second, (&eraser.Eraser{Writer: writer}).Run),
		periodic.Job(node.Telemetry, "advancing redactions", time.Second, redactor.Advance),
		periodic.Job(node.Telemetry, "handing over imported posts", time.Second, transfers.HandOver),
		periodic.Job(node.Telemetry, "pruning rate limits", time.Minute, limits.Prune),
		periodic.Job(node.Telemetry, "pruning", time.Hour, func(ctx context.Context) error {
			// These are independent, so one failure does not stop the others.
			return errors.Join(
				queries.PruneGrants(ctx),
				queries.PruneClients(ctx),
				queries.PruneProviderGroups(ctx),
				queries.PruneSignIns(ctx),
				queries.PruneReceipts(ctx),
				queries.PruneInvites(ctx),
				queries.PruneSubmissions(ctx),
				queries.PruneAccountLinks(ctx),
				queries.PruneMails(ctx),
				queries.PruneAttachments(ctx),
				notify.Prune(ctx, queries),
			)
		}),
	)
}
