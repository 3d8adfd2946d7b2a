package webhook_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

// titlesFor waits until all events have been handled, and returns the types and titles of an endpoint's deliveries.
func (r *rig) titlesFor(id string) (titles []string) {
	r.t.Helper()
	stacktest.Eventually(r.t, func(c *assert.CollectT) {
		assert.Zero(c, r.Count("SELECT count(*) FROM (TABLE community.outbox UNION ALL TABLE approvals.outbox) e"))
	})
	rows, _ := r.DB.Query(r.t.Context(), `
		SELECT event_type || ' ' || (convert_from(body, 'UTF8')::json -> 'data' ->> 'title')
		FROM webhook.deliveries WHERE endpoint_id = $1`, id)
	titles, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(r.t, err)
	return titles
}

func TestARestrictedCategoryIsSentOnlyWhereItIsNamed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	owner, agent := r.acme.Owner, r.acme.GatedAgent()
	r.acme.RestrictedCategory("staff", agent)
	request := &webhookv1.CreateWebhookRequest{Community: "acme", Url: r.webhook.GetUrl(), Categories: []string{"nowhere"}}
	_, err := r.Webhooks.CreateWebhook(r.admin, request)
	assert.Equal(t, "categories[0]", stacktest.RequireCode(t, apierr.InvalidRequest, err).Violations[0].Path)
	request.Categories = []string{" Staff"}
	named, err := r.Webhooks.CreateWebhook(r.admin, request)
	require.NoError(t, err)

	r.acme.Topic(owner, "Open", "text")
	r.acme.Article("For all", "text")
	topic := r.acme.TopicIn("staff", owner, "Salaries", "text")
	r.acme.Solve(r.acme.Reply(owner, topic, "text"))
	_, err = r.Articles.CreateArticle(r.admin, &communityv1.CreateArticleRequest{
		Community: "acme",
		Category:  "staff",
		Title:     "Pay",
		Content:   "text",
	})
	require.NoError(t, err)
	_, err = r.Flags.FlagContent(r.admin, &communityv1.FlagContentRequest{Community: "acme", PostId: topic, Reason: "Wrong figure"})
	require.NoError(t, err)
	_, err = r.Threads.CreateTopic(agent.Ctx, &communityv1.CreateTopicRequest{
		Community: "acme",
		Category:  "staff",
		Title:     "Bonuses",
		Content:   "text",
	})
	stacktest.RequireCode(t, apierr.ApprovalRequired, err)
	_, err = r.Threads.CreateReply(agent.Ctx, &communityv1.CreateReplyRequest{Community: "acme", TopicId: topic, Content: "text"})
	heldReply := stacktest.RequireCode(t, apierr.ApprovalRequired, err).Details["approval_id"]

	assert.ElementsMatch(t, []string{
		"article.created For all", "topic.created Salaries", "reply.created Salaries", "solution.marked Salaries", "article.created Pay",
		"flag.created Wrong figure", "approval.requested Bonuses", "approval.requested Salaries",
	}, r.titlesFor(named.GetId()))

	// A draft stays restricted when its thread, and then its category, have gone.
	_, err = r.Threads.DeleteTopic(r.admin, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: topic})
	require.NoError(t, err)
	_, err = r.Articles.DeleteArticle(r.admin, &communityv1.DeleteArticleRequest{Community: "acme", Id: "pay"})
	require.NoError(t, err)
	_, err = r.Communities.DeleteCategory(r.admin, &communityv1.DeleteCategoryRequest{Community: "acme", Slug: "staff"})
	require.NoError(t, err)
	_, err = r.Approvals.Reject(r.admin, &approvalsv1.RejectRequest{Community: "acme", Id: heldReply, Reason: "No."})
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"topic.created Open", "article.created For all"}, r.titlesFor(r.webhook.GetId()))
}

func TestAFlagStaysRestrictedWhenItsArticleIsDeleted(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.acme.RestrictedCategory("staff")
	r.update(&webhookv1.UpdateWebhookRequest{Events: []string{"flag.resolved"}})
	article, err := r.Articles.CreateArticle(r.admin, &communityv1.CreateArticleRequest{
		Community: "acme", Category: "staff", Title: "Pay", Content: "text",
	})
	require.NoError(t, err)
	flag, err := r.Flags.FlagContent(r.admin, &communityv1.FlagContentRequest{Community: "acme", PostId: article.GetId(), Reason: "Wrong"})
	require.NoError(t, err)
	_, err = r.Articles.DeleteArticle(r.admin, &communityv1.DeleteArticleRequest{Community: "acme", Id: "pay"})
	require.NoError(t, err)
	_, err = r.Flags.ResolveFlag(r.admin, &communityv1.ResolveFlagRequest{Community: "acme", Id: flag.GetFlagId()})
	require.NoError(t, err)
	assert.Empty(t, r.titlesFor(r.webhook.GetId()))
}

func TestAQueuedDeliveryIsRecheckedWhenItIsSent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.acme.RestrictedCategory("staff")
	r.update(&webhookv1.UpdateWebhookRequest{Paused: new(true)})
	topic := r.post()
	r.await("pending:0")
	_, err := r.Threads.UpdateTopic(r.admin, &communityv1.UpdateTopicRequest{Community: "acme", TopicId: topic, Category: new("staff")})
	require.NoError(t, err)
	r.titlesFor(r.webhook.GetId())
	r.update(&webhookv1.UpdateWebhookRequest{Paused: new(false)})

	withheld := r.await("failed:1")[0]
	assert.Contains(t, withheld.GetAttempts()[0].GetError().GetValue(), "restricted category")
	assert.Empty(t, r.received)
	assert.Nil(t, r.endpoint().GetFailingSince(), "the receiver has done nothing wrong")

	r.update(&webhookv1.UpdateWebhookRequest{Categories: []string{"staff", "general"}})
	_, err = r.Webhooks.ReplayDelivery(r.admin, &webhookv1.ReplayDeliveryRequest{
		Community:  "acme",
		Id:         r.webhook.GetId(),
		DeliveryId: withheld.GetId(),
	})
	require.NoError(t, err)
	assert.Contains(t, string(r.next().body), topic)
}

func TestAnOpenCategorysEventsOutliveIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Stop(component.Webhook)
	_, err := r.Threads.DeleteTopic(r.admin, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: r.post()})
	require.NoError(t, err)
	_, err = r.Communities.DeleteCategory(r.admin, &communityv1.DeleteCategoryRequest{Community: "acme", Slug: "general"})
	require.NoError(t, err)
	require.NoError(t, r.Resume(t.Context(), component.Webhook))
	r.await("succeeded:1 succeeded:1")
}

func TestAHeldWriteOfUnknownCategoryIsWithheld(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	agent := r.acme.GatedAgent()
	r.acme.RestrictedCategory("staff", agent)
	r.update(&webhookv1.UpdateWebhookRequest{Paused: new(true), Categories: []string{"staff"}})
	_, err := r.Threads.CreateTopic(agent.Ctx, &communityv1.CreateTopicRequest{
		Community: "acme",
		Category:  "staff",
		Title:     "Bonuses",
		Content:   "text",
	})
	stacktest.RequireCode(t, apierr.ApprovalRequired, err)
	r.await("pending:0")
	// The first release queued it for every endpoint, and without these fields.
	r.Exec(`UPDATE webhook.endpoints SET categories = '{}'`)
	r.Exec(`UPDATE webhook.deliveries
		SET body = convert_to((convert_from(body, 'UTF8')::jsonb #- '{data,category}' #- '{data,restricted}')::text, 'UTF8')`)
	r.update(&webhookv1.UpdateWebhookRequest{Paused: new(false)})
	r.await("failed:1")
	assert.Empty(t, r.received)
}
