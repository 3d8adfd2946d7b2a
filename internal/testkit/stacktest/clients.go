package stacktest

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/hamlet/hamlet/internal/platform/component"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

// Clients call the services directly, with no service token.
type Clients struct {
	Conns map[component.Name]*grpc.ClientConn

	Accounts      communityv1.AccountServiceClient
	Communities   communityv1.CommunityServiceClient
	Members       communityv1.MemberServiceClient
	Invites       communityv1.InviteServiceClient
	Bans          communityv1.BanServiceClient
	Groups        communityv1.GroupServiceClient
	Messages      communityv1.MessageServiceClient
	Notifications communityv1.NotificationServiceClient
	Mail          communityv1.MailServiceClient
	Agents        communityv1.AgentServiceClient
	OAuth         communityv1.OAuthServiceClient
	Threads       communityv1.ThreadServiceClient
	Articles      communityv1.ArticleServiceClient
	Ratings       communityv1.RatingServiceClient
	Tags          communityv1.TagServiceClient
	Attachments   communityv1.AttachmentServiceClient
	Redactions    communityv1.RedactionServiceClient
	Flags         communityv1.FlagServiceClient
	Audit         communityv1.AuditServiceClient
	Approvals     approvalsv1.ApprovalServiceClient
	Webhooks      webhookv1.WebhookServiceClient
	Network       communityv1.NetworkServiceClient
	Insights      searchv1.InsightServiceClient
	Search        searchv1.SearchServiceClient
}

// Dial connects to the services until the test ends. A call waits for a service that is starting.
func Dial(tb testing.TB, addresses map[component.Name]string) Clients {
	tb.Helper()
	conns := map[component.Name]*grpc.ClientConn{}
	for name, address := range addresses {
		conn, err := grpc.NewClient(address,
			grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithDefaultCallOptions(grpc.WaitForReady(true), grpc.MaxCallRecvMsgSize(16<<20)))
		require.NoError(tb, err)
		tb.Cleanup(func() { _ = conn.Close() })
		conns[name] = conn
	}
	community := conns[component.Community]
	return Clients{
		Conns:         conns,
		Accounts:      communityv1.NewAccountServiceClient(community),
		Communities:   communityv1.NewCommunityServiceClient(community),
		Members:       communityv1.NewMemberServiceClient(community),
		Invites:       communityv1.NewInviteServiceClient(community),
		Bans:          communityv1.NewBanServiceClient(community),
		Groups:        communityv1.NewGroupServiceClient(community),
		Messages:      communityv1.NewMessageServiceClient(community),
		Notifications: communityv1.NewNotificationServiceClient(community),
		Mail:          communityv1.NewMailServiceClient(community),
		Agents:        communityv1.NewAgentServiceClient(community),
		OAuth:         communityv1.NewOAuthServiceClient(community),
		Threads:       communityv1.NewThreadServiceClient(community),
		Articles:      communityv1.NewArticleServiceClient(community),
		Ratings:       communityv1.NewRatingServiceClient(community),
		Tags:          communityv1.NewTagServiceClient(community),
		Attachments:   communityv1.NewAttachmentServiceClient(community),
		Redactions:    communityv1.NewRedactionServiceClient(community),
		Flags:         communityv1.NewFlagServiceClient(community),
		Audit:         communityv1.NewAuditServiceClient(community),
		Approvals:     approvalsv1.NewApprovalServiceClient(conns[component.Approvals]),
		Webhooks:      webhookv1.NewWebhookServiceClient(conns[component.Webhook]),
		Network:       communityv1.NewNetworkServiceClient(community),
		Insights:      searchv1.NewInsightServiceClient(conns[component.Search]),
		Search:        searchv1.NewSearchServiceClient(conns[component.Search]),
	}
}
