// Package web serves Hamlet's HTML pages. They are rendered on the server from the same RPCs as REST, with the visitor's own
// credential, so they contain no business rules.
package web

import (
	"log/slog"
	"net/http"

	"google.golang.org/grpc"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/text/markdown"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

// Config is what the pages need.
type Config struct {
	Log       *slog.Logger
	PublicURL links.Site
	Services  grpc.ClientConnInterface
	REST      http.Handler
}

// The policy forbids inline and third-party content, so that markup that escaped sanitizing still could not run.
const (
	policyForAnyFormTarget = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; frame-ancestors 'none'"
	contentSecurityPolicy = policyForAnyFormTarget + "; form-action 'self'"
)

type site struct {
	Config
	mux      *http.ServeMux
	renderer *markdown.Renderer

	accounts      communityv1.AccountServiceClient
	agents        communityv1.AgentServiceClient
	articles      communityv1.ArticleServiceClient
	audit         communityv1.AuditServiceClient
	bans          communityv1.BanServiceClient
	communities   communityv1.CommunityServiceClient
	flags         communityv1.FlagServiceClient
	groups        communityv1.GroupServiceClient
	invites       communityv1.InviteServiceClient
	members       communityv1.MemberServiceClient
	messages      communityv1.MessageServiceClient
	mail          communityv1.MailServiceClient
	notifications communityv1.NotificationServiceClient
	ratings       communityv1.RatingServiceClient
	oauth         communityv1.OAuthServiceClient
	submissions   communityv1.SubmissionServiceClient
	transfer      communityv1.TransferServiceClient
	tags          communityv1.TagServiceClient
	redactions    communityv1.RedactionServiceClient
	threads       communityv1.ThreadServiceClient
	approvals     approvalsv1.ApprovalServiceClient
	insights      searchv1.InsightServiceClient
	search        searchv1.SearchServiceClient
	webhooks      webhookv1.WebhookServiceClient
}

// New returns the handler for all pages, and config.REST wrapped to accept the sign-in cookie too. Both need an origin in the
// request's context.
func New(config Config) (pages, rest http.Handler, err error) {
	conn := metered{config.Services}
	s := &site{
		Config:        config,
		mux:           http.NewServeMux(),
		renderer:      markdown.NewRenderer(config.PublicURL.Path("")),
		accounts:      communityv1.NewAccountServiceClient(conn),
		agents:        communityv1.NewAgentServiceClient(conn),
		articles:      communityv1.NewArticleServiceClient(conn),
		audit:         communityv1.NewAuditServiceClient(conn),
		bans:          communityv1.NewBanServiceClient(conn),
		communities:   communityv1.NewCommunityServiceClient(conn),
		flags:         communityv1.NewFlagServiceClient(conn),
		groups:        communityv1.NewGroupServiceClient(conn),
		invites:       communityv1.NewInviteServiceClient(conn),
		members:       communityv1.NewMemberServiceClient(conn),
		messages:      communityv1.NewMessageServiceClient(conn),
		mail:          communityv1.NewMailServiceClient(conn),
		notifications: communityv1.NewNotificationServiceClient(conn),
		ratings:       communityv1.NewRatingServiceClient(conn),
		oauth:         communityv1.NewOAuthServiceClient(conn),
		submissions:   communityv1.NewSubmissionServiceClient(conn),
		transfer:      communityv1.NewTransferServiceClient(conn),
		tags:          communityv1.NewTagServiceClient(conn),
		redactions:    communityv1.NewRedactionServiceClient(conn),
		threads:       communityv1.NewThreadServiceClient(conn),
		approvals:     approvalsv1.NewApprovalServiceClient(conn),
		insights:      searchv1.NewInsightServiceClient(conn),
		search:        searchv1.NewSearchServiceClient(conn),
		webhooks:      webhookv1.NewWebhookServiceClient(conn),
	}
	s.mux.Handle("GET /static/", serveStatic())
	s.page("/", s.noSuchPage)
	s.homeRoutes()
	s.signInRoutes()
	s.accountRoutes()
	s.mailedLinkRoutes()
	s.notificationRoutes()
	s.communityRoutes()
	s.threadRoutes()
	s.postRoutes()
	s.ratingRoutes()
	s.revisionRoutes()
	s.articleRoutes()
	s.tagRoutes()
	s.redactionRoutes()
	s.insightRoutes()
	s.messageRoutes()
	s.approvalRoutes()
	s.flagRoutes()
	s.settingsRoutes()
	s.peopleRoutes()
	s.agentRoutes()
	s.consentRoutes()
	s.webhookRoutes()
	s.categoryRoutes()
	s.auditRoutes()
	s.operatorRoutes()

	crossOrigin := http.NewCrossOriginProtection()
	crossOrigin.SetDenyHandler(s.handle(func(*visit) error {
		return apierr.New(apierr.Forbidden, "This form was sent from another site, so nothing was done.")
	}))
	if err := crossOrigin.AddTrustedOrigin(config.PublicURL.Path("")); err != nil {
		return nil, nil, err
	}
	guarded := crossOrigin.Handler(s.mux)
	pages = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentSecurityPolicy)
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		guarded.ServeHTTP(w, r)
	})
	return pages, s.restWithCookie(crossOrigin), nil
}
