package community_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

const pastedPassword = "Zk8q" + "P2vLw9"

func TestAnAgentsSecretWaitsAndCanBeMasked(t *testing.T) {
	t.Parallel()
	f := newForum(t)
	agent := f.acme.TrustedAgent()
	hold := func(title string) string {
		return f.held(f.Threads.CreateTopic(agent.Ctx, &communityv1.CreateTopicRequest{
			Community: "acme", Category: "general", Title: title + " with " + pastedPassword,
			Content: "Log:\n  key " + agent.Key + "\npassword=" + pastedPassword + " is bad: app/" + pastedPassword,
		}))
	}
	masked, rejected := hold("Login fails"), hold("Backup fails")
	approval, err := f.Approvals.GetApproval(f.owner, &approvalsv1.GetApprovalRequest{Community: "acme", Id: masked})
	require.NoError(t, err)
	var found []string
	for _, secret := range approval.GetSecrets() {
		found = append(found, fmt.Sprint(secret.GetField(), " ", secret.GetKind(), " ", secret.GetLine(), secret.GetColumn()))
	}
	assert.Equal(t, []string{"content hamlet-key 2 7", "content password 3 10"}, found)
	f.awaitDelivery("Backup fails with [redacted]")
	assert.Equal(t, []string{"approvals.approvals"}, stacktest.TablesWith(t, f.DB, pastedPassword, agent.Key))

	f.reject(rejected)
	f.must(f.Approvals.Approve(f.owner, &approvalsv1.ApproveRequest{Community: "acme", Id: masked, MaskSecrets: true}))
	f.awaitDelivery("approval.applied")
	assert.Equal(t, "login-fails-with-redacted", f.acme.Thread(masked).GetTopic().GetSlug())

	// What cannot be held is masked. The key was never published, so it still works.
	f.must(f.Flags.FlagContent(agent.Ctx, &communityv1.FlagContentRequest{
		Community: "acme", PostId: masked, Reason: "Leak", Details: "It had password=" + pastedPassword,
	}))
	f.awaitDelivery("flag.created")
	hold("It expires")
	f.must(f.Agents.DeleteAgent(f.owner, &communityv1.DeleteAgentRequest{Community: "acme", Id: agent.ID}))
	f.awaitDelivery("approval.expired")
	assert.Empty(t, stacktest.TablesWith(t, f.DB, pastedPassword, agent.Key))
	assert.NotContains(t, f.received.String(), pastedPassword)
	assert.False(t, f.StreamHas(pastedPassword))
}

func TestTheSettingForSecrets(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	const text = "password=" + pastedPassword
	agent := w.acme.TrustedAgent()
	topic := w.acme.Topic(w.acme.Owner, "A person may post one", text)
	w.must(w.Threads.MarkSolution(w.acme.Agent(&communityv1.CreateAgentRequest{
		Role: "moderator", Scopes: []string{"solution:mark"}, AutoApprove: []string{"solution:mark"},
	}).Ctx, &communityv1.MarkSolutionRequest{Community: "acme", PostId: w.acme.Reply(w.acme.Owner, topic, text)}))

	w.acme.Update(&communityv1.UpdateCommunityRequest{Secrets: new("reject")})
	_, err := w.Threads.CreateReply(agent.Ctx, &communityv1.CreateReplyRequest{Community: "acme", TopicId: topic, Content: text})
	assert.NotContains(t, stacktest.RequireCode(t, apierr.InvalidRequest, err).Message, pastedPassword)
	_, err = w.Articles.CreateArticle(w.acme.Owner.Ctx, &communityv1.CreateArticleRequest{Community: "acme", Title: "Logins", Content: text})
	assert.Contains(t, stacktest.RequireCode(t, apierr.InvalidRequest, err).Message, "content")
	w.must(w.Webhooks.CreateWebhook(w.acme.Owner.Ctx, &webhookv1.CreateWebhookRequest{
		Community: "acme", Url: "http://127.0.0.1:9/hook?token=Jd83kLq0" + "zPw1Hs72bXc9", Events: []string{"flag.created"},
	}))

	w.acme.Update(&communityv1.UpdateCommunityRequest{Secrets: new("off")})
	w.acme.Reply(agent, topic, text)
}

func TestAPublishedKeyIsRevokedAndItsHolderTold(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	other := w.Community("other")
	other.Update(&communityv1.UpdateCommunityRequest{Secrets: new("off"), Visibility: new("private")})
	member := w.acme.Member("member")
	byKey, personal, shared, poster := w.WithKey(member, "api"), w.acme.PersonalAgent(member), w.acme.TrustedAgent(), other.TrustedAgent()
	topic := other.Topic(other.Owner, "Keys", "Mine: "+byKey.Key+".")
	other.Article("More keys", "KEY="+strings.ReplaceAll(personal.Key, "_", `\_`))
	other.Update(&communityv1.UpdateCommunityRequest{Description: new(shared.Key + ", " + shared.Key)})
	other.Reply(poster, topic, "My own is "+poster.Key)

	for _, holder := range []stacktest.Actor{byKey, personal, shared, poster} {
		_, err := w.Threads.ListTopics(holder.Ctx, &communityv1.ListTopicsRequest{Community: "acme"})
		stacktest.RequireCode(t, apierr.Unauthenticated, err)
	}
	told := w.inbox(member).GetNotifications()
	require.Len(t, told, 2)
	assert.Equal(t, []string{w.URL + "/c/acme/connect", w.URL + "/keys"}, []string{told[0].GetUrl(), told[1].GetUrl()})
	assert.NotContains(t, fmt.Sprint(told), "other")
	assert.Len(t, w.unread(w.acme.Owner), 1)
}

func TestAnImportReportsSecretsAndRevokesKeys(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	agent := w.acme.TrustedAgent()
	response, err := communityv1.NewTransferServiceClient(w.Conns[component.Community]).Import(w.acme.Owner.Ctx, &communityv1.ImportRequest{
		Community: "acme", Source: "wiki", Records: []*communityv1.Record{author("asker"), article("keys", "Use\n"+agent.Key)},
	})
	require.NoError(t, err)
	require.Len(t, response.GetOutcomes()[1].GetSecrets(), 1, response)
	assert.EqualValues(t, 2, response.GetOutcomes()[1].GetSecrets()[0].GetLine())
	assert.Zero(t, w.Count("SELECT count(*) FROM community.keys WHERE actor_id = $1", agent.ID))
}
