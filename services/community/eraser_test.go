package community_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

// forum is a community with a gated agent, and a webhook whose receiver repeats what it gets.
type forum struct {
	*stacktest.Hamlet
	acme     stacktest.Community
	agent    stacktest.Actor
	owner    context.Context
	received *stacktest.Log

	t *testing.T
}

func newForum(t *testing.T) forum {
	t.Helper()
	f := forum{Hamlet: stacktest.Start(t), received: &stacktest.Log{}, t: t}
	f.acme = f.Community("acme")
	f.acme.Update(&communityv1.UpdateCommunityRequest{Network: new("read")})
	f.agent = f.acme.Agent(&communityv1.CreateAgentRequest{Scopes: apischema.Scopes(), Role: "moderator"})
	f.owner = f.acme.Owner.Ctx
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = f.received.Write(body)
		_, _ = w.Write(body)
	}))
	t.Cleanup(receiver.Close)
	f.must(f.Webhooks.CreateWebhook(f.owner, &webhookv1.CreateWebhookRequest{Community: "acme", Url: receiver.URL}))
	return f
}

func (f forum) must(_ proto.Message, err error) {
	f.t.Helper()
	require.NoError(f.t, err)
}

func (f forum) held(_ proto.Message, err error) string {
	f.t.Helper()
	return stacktest.RequireCode(f.t, apierr.ApprovalRequired, err).Details["approval_id"]
}

func (f forum) holdTopic(title, content string) string {
	f.t.Helper()
	request := &communityv1.CreateTopicRequest{
		Community: "acme", Category: "general", Title: title, Content: content, IdempotencyKey: rand.Text(),
	}
	return f.held(f.Threads.CreateTopic(f.agent.Ctx, request))
}

func (f forum) holdReply(topic, content string) string {
	f.t.Helper()
	return f.held(f.Threads.CreateReply(f.agent.Ctx, &communityv1.CreateReplyRequest{Community: "acme", TopicId: topic, Content: content}))
}

func (f forum) approval(id string) *approvalsv1.Approval {
	f.t.Helper()
	approval, err := f.Approvals.GetApproval(f.agent.Ctx, &approvalsv1.GetApprovalRequest{Community: "acme", Id: id})
	require.NoError(f.t, err)
	return approval
}

func (f forum) approve(request *approvalsv1.ApproveRequest, status string) string {
	f.t.Helper()
	request.Community = "acme"
	f.must(f.Approvals.Approve(f.owner, request))
	stacktest.Eventually(f.t, func(c *assert.CollectT) { assert.Equal(c, status, f.approval(request.GetId()).GetStatus()) })
	return request.GetId()
}

func (f forum) publish(id string) string {
	return f.approve(&approvalsv1.ApproveRequest{Id: id}, "applied")
}

func (f forum) reject(id string) string {
	f.must(f.Approvals.Reject(f.owner, &approvalsv1.RejectRequest{Community: "acme", Id: id, Reason: "No."}))
	return id
}

func (f forum) awaitDelivery(text string) {
	f.t.Helper()
	stacktest.Eventually(f.t, func(c *assert.CollectT) { assert.Contains(c, f.received.String(), text) })
}

// awaitOnlyIn waits until "kestrel", which marks the text to be erased, is in no other table and not in NATS.
func (f forum) awaitOnlyIn(tables ...string) {
	f.t.Helper()
	stacktest.Poll(f.t, func(c *assert.CollectT) {
		require.False(c, f.StreamHas("kestrel"), "the stream")
		assert.Equal(c, tables, stacktest.TablesWith(f.t, f.DB, "kestrel"))
	})
}

func TestDeletedTextLeavesEveryService(t *testing.T) {
	t.Parallel()
	f := newForum(t)
	for i := range 40 { // One dead document among these is too few for an ordinary merge.
		f.acme.Article(fmt.Sprint("Filler ", i), "text")
	}
	topic := f.publish(f.holdTopic("Kestrel in the title", "A kestrel."))
	f.publish(f.holdReply(topic, "Another kestrel."))
	f.reject(f.holdReply(topic, "A rejected kestrel."))
	waiting := f.holdReply(topic, "Still waiting.")
	f.must(f.Threads.DeletePost(f.owner, &communityv1.DeletePostRequest{
		Community: "acme", PostId: f.acme.Reply(f.acme.Owner, topic, "Gone first."),
	}))

	staying := f.acme.Topic(f.acme.Owner, "A buzzard", "This one stays.")
	reply := f.approve(&approvalsv1.ApproveRequest{
		Id: f.holdReply(staying, "A kestrel, as drafted."), Content: new("A kestrel, edited."),
	}, "applied")
	f.must(f.Threads.UpdatePost(f.owner, &communityv1.UpdatePostRequest{
		Community: "acme", PostId: reply, Content: "A kestrel, edited again.",
	}))
	f.publish(f.held(f.Threads.MarkSolution(f.agent.Ctx, &communityv1.MarkSolutionRequest{Community: "acme", PostId: reply})))
	flag, err := f.Flags.FlagContent(f.owner, &communityv1.FlagContentRequest{Community: "acme", PostId: reply, Reason: "A secret"})
	require.NoError(t, err)
	article := f.acme.Article("Kestrel care", "Feed the kestrel.")
	f.acme.AwaitIndex()
	f.awaitDelivery("Feed the kestrel.")
	require.Subset(t, stacktest.TablesWith(t, f.DB, "kestrel"), []string{
		"approvals.approvals", "community.receipts", "community.settlements", "search.blocks", "webhook.attempts", "webhook.deliveries",
	})
	require.True(t, f.StreamHas("kestrel"))

	f.must(f.Threads.DeleteTopic(f.owner, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: topic}))
	f.must(f.Threads.DeletePost(f.owner, &communityv1.DeletePostRequest{Community: "acme", PostId: reply}))
	f.must(f.Articles.DeleteArticle(f.owner, &communityv1.DeleteArticleRequest{Community: "acme", Id: article}))
	f.awaitOnlyIn("community.flags")
	f.must(f.Flags.ResolveFlag(f.owner, &communityv1.ResolveFlagRequest{Community: "acme", Id: flag.GetFlagId(), Note: "Removed it."}))
	f.awaitOnlyIn()

	f.awaitDelivery("Removed it.")
	assert.NotNil(t, f.approval(topic).GetErasedAt())
	assert.Equal(t, "A buzzard", f.approval(reply).GetTitle(), "the title of a thread that stands")
	assert.Equal(t, "Still waiting.", f.approval(waiting).GetDraft().GetContent())
	f.approve(&approvalsv1.ApproveRequest{Id: waiting}, "failed")
	assert.Contains(t, stacktest.TablesWith(t, f.DB, "This one stays."), "webhook.deliveries")

	again := f.acme.Topic(f.acme.Owner, "Kestrel in the title", "text")
	assert.Equal(t, "kestrel-in-the-title-2", f.acme.Thread(again).GetTopic().GetSlug(), "an old link must not open something else")
	f.must(f.Threads.DeleteTopic(f.owner, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: again}))
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Zero(c, f.Count("SELECT count(*) FROM community.topics WHERE slug LIKE 'kestrel%'"))
	})
	assert.Equal(t, "kestrel-in-the-title-3",
		f.acme.Thread(f.acme.Topic(f.acme.Owner, "Kestrel in the title", "more")).GetTopic().GetSlug())
}

func TestServicesThatWereDownEraseWhenTheyReturn(t *testing.T) {
	t.Parallel()
	f := newForum(t)
	topic := f.publish(f.holdTopic("A kestrel", "A kestrel."))
	f.acme.AwaitIndex()
	f.awaitDelivery("approval.applied")
	// The first release, which serves on during an upgrade, leaves these unset.
	f.Exec("UPDATE approvals.approvals SET quoted_ids = NULL")
	f.Exec("UPDATE webhook.deliveries SET quoted_ids = NULL")
	down := []component.Name{component.Webhook, component.Approvals, component.Search}
	for _, part := range down {
		f.Stop(part)
	}
	reply := f.acme.Reply(f.acme.Owner, topic, "A kestrel that no receiver has seen.")
	f.must(f.Threads.DeleteTopic(f.owner, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: topic}))
	stacktest.Poll(t, func(c *assert.CollectT) {
		require.False(c, f.StreamHas(eventtype.ContentErased) || f.StreamHas("kestrel"), "NATS has forgotten all of it")
		assert.NotContains(c, strings.Join(stacktest.TablesWith(t, f.DB, "kestrel"), " "), "community.")
	})

	for _, part := range down {
		require.NoError(t, f.Resume(t.Context(), part))
	}
	f.awaitDelivery(reply)
	f.awaitOnlyIn()
	assert.NotContains(t, f.received.String(), "no receiver has seen")
}

func TestUnpublishedDraftsAreErasedAfter30Days(t *testing.T) {
	t.Parallel()
	f := newForum(t)
	locked := f.acme.Topic(f.acme.Owner, "A question", "text")
	failed := f.holdReply(locked, "A kestrel that failed.")
	f.acme.Lock(locked)
	f.approve(&approvalsv1.ApproveRequest{Id: failed, Content: new("A kestrel, edited in vain.")}, "failed")
	rejected, expired := f.reject(f.holdTopic("A rejected kestrel", "A kestrel.")), f.holdTopic("An expired kestrel", "A kestrel.")
	edited := f.approve(&approvalsv1.ApproveRequest{
		Id: f.holdTopic("An edited kestrel", "A kestrel."), Title: new("A buzzard"), Content: new("As published."),
	}, "applied")
	untouched, recent := f.publish(f.holdTopic("A vulture", "As drafted.")), f.reject(f.holdTopic("A raven", "Rejected lately."))
	f.awaitDelivery(recent)

	f.Exec("UPDATE approvals.approvals SET decided_at = decided_at - interval '29 days', expires_at = now() - interval '29 days'")
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, "expired", f.approval(expired).GetStatus()) })
	f.Exec(`UPDATE approvals.approvals
		SET decided_at = decided_at - interval '1 day', expires_at = expires_at - interval '1 day'
		WHERE id <> $1`, recent)
	f.awaitOnlyIn()

	assert.Equal(t, "No.", f.approval(rejected).GetReason().GetValue())
	assert.Equal(t, "A question", f.approval(failed).GetTitle())
	assert.Equal(t, "A buzzard", f.approval(edited).GetTitle())
	assert.Equal(t, "As published.", f.approval(edited).GetEditedDraft().GetContent())
	assert.Equal(t, 1,
		f.Count("SELECT count(*) FROM webhook.deliveries WHERE event_type = 'topic.created' AND body LIKE '%As published.%'"))
	assert.Equal(t, "As drafted.", f.approval(untouched).GetDraft().GetContent())
	assert.Equal(t, "Rejected lately.", f.approval(recent).GetDraft().GetContent())
}

func TestAWriteThatIsHeldDuringADeletionKeepsNoCopy(t *testing.T) {
	t.Parallel()
	f := newForum(t)
	topic := f.acme.Topic(f.acme.Owner, "A kestrel", "text")
	earlier := f.holdReply(topic, "Held in time.")
	release := f.Lock("SELECT pg_advisory_xact_lock(hashtextextended('approvals of ' || $1, 0))", f.agent.ID)
	var holding errgroup.Group
	holding.Go(func() error {
		_, err := f.Threads.CreateReply(f.agent.Ctx, &communityv1.CreateReplyRequest{Community: "acme", TopicId: topic, Content: "text"})
		return err
	})
	f.AwaitBlocked(1)
	f.must(f.Threads.DeleteTopic(f.owner, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: topic}))
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, "[erased]", f.approval(earlier).GetTitle()) })
	release()
	id := f.held(nil, holding.Wait())
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, "[erased]", f.approval(id).GetTitle()) })
}
