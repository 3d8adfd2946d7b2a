package queue_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

// fixture is a community with a gated agent, a moderator and a thread.
type fixture struct {
	*stacktest.Hamlet
	acme             stacktest.Community
	agent, moderator stacktest.Actor
	topic            string

	t *testing.T
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{Hamlet: stacktest.Start(t), t: t}
	f.acme = f.Community("acme")
	f.agent, f.moderator = f.acme.GatedAgent(), f.acme.Member("moderator")
	f.topic = f.acme.Topic(f.acme.Owner, "How do I renew a TLS certificate?", "Ours expires on Friday.")
	return f
}

func (f *fixture) reply(content, idempotencyKey string) (*communityv1.CreateReplyResponse, error) {
	return f.Threads.CreateReply(f.agent.Ctx, &communityv1.CreateReplyRequest{
		Community:      "acme",
		TopicId:        f.topic,
		Content:        content,
		IdempotencyKey: idempotencyKey,
	})
}

// held returns the approval's id from a call that must have been held.
func (f *fixture) held(_ proto.Message, err error) string {
	f.t.Helper()
	return stacktest.RequireCode(f.t, apierr.ApprovalRequired, err).Details["approval_id"]
}

func (f *fixture) holdTopic(title, content string) string {
	f.t.Helper()
	return f.held(f.Threads.CreateTopic(f.agent.Ctx, &communityv1.CreateTopicRequest{
		Community: "acme",
		Category:  "general",
		Title:     title,
		Content:   content,
	}))
}

func (f *fixture) get(who stacktest.Actor, id string) *approvalsv1.Approval {
	f.t.Helper()
	approval, err := f.Approvals.GetApproval(who.Ctx, &approvalsv1.GetApprovalRequest{Community: "acme", Id: id})
	require.NoError(f.t, err)
	return approval
}

func (f *fixture) await(id, status string) *approvalsv1.Approval {
	f.t.Helper()
	stacktest.Eventually(f.t, func(c *assert.CollectT) { assert.Equal(c, status, f.get(f.moderator, id).GetStatus()) })
	return f.get(f.moderator, id)
}

func (f *fixture) approve(id string) error {
	_, err := f.Approvals.Approve(f.moderator.Ctx, &approvalsv1.ApproveRequest{Community: "acme", Id: id})
	return err
}

func (f *fixture) reject(id, reason string) error {
	_, err := f.Approvals.Reject(f.moderator.Ctx, &approvalsv1.RejectRequest{Community: "acme", Id: id, Reason: reason})
	return err
}

func (f *fixture) updateAgent(req *communityv1.UpdateAgentRequest) {
	f.t.Helper()
	req.Community, req.Id = "acme", f.agent.ID
	_, err := f.Agents.UpdateAgent(f.acme.Owner.Ctx, req)
	require.NoError(f.t, err)
}
