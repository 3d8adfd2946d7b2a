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

// desk is a community with a gated agent, a moderator and a thread.
type desk struct {
	*stacktest.Hamlet
	acme             stacktest.Community
	agent, moderator stacktest.Actor
	topic            string

	t *testing.T
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	d := &desk{Hamlet: stacktest.Start(t), t: t}
	d.acme = d.Community("acme")
	d.agent, d.moderator = d.acme.GatedAgent(), d.acme.Member("moderator")
	d.topic = d.acme.Topic(d.acme.Owner, "How do I renew a TLS certificate?", "Ours expires on Friday.")
	return d
}

func (d *desk) reply(content, idempotencyKey string) (*communityv1.CreateReplyResponse, error) {
	return d.Threads.CreateReply(d.agent.Ctx, &communityv1.CreateReplyRequest{Community: "acme", TopicId: d.topic, Content: content, IdempotencyKey: idempotencyKey})
}

// held returns the approval's id from a call that must have been held.
func (d *desk) held(_ proto.Message, err error) string {
	d.t.Helper()
	return stacktest.RequireCode(d.t, apierr.ApprovalRequired, err).Details["approval_id"]
}

func (d *desk) holdTopic(title, content string) string {
	d.t.Helper()
	return d.held(d.Threads.CreateTopic(d.agent.Ctx, &communityv1.CreateTopicRequest{Community: "acme", Category: "general", Title: title, Content: content}))
}

func (d *desk) get(who stacktest.Actor, id string) *approvalsv1.Approval {
	d.t.Helper()
	approval, err := d.Approvals.GetApproval(who.Ctx, &approvalsv1.GetApprovalRequest{Community: "acme", Id: id})
	require.NoError(d.t, err)
	return approval
}

func (d *desk) await(id, status string) *approvalsv1.Approval {
	d.t.Helper()
	stacktest.Eventually(d.t, func(c *assert.CollectT) { assert.Equal(c, status, d.get(d.moderator, id).GetStatus()) })
	return d.get(d.moderator, id)
}

func (d *desk) approve(id string) error {
	_, err := d.Approvals.Approve(d.moderator.Ctx, &approvalsv1.ApproveRequest{Community: "acme", Id: id})
	return err
}

func (d *desk) reject(id, reason string) error {
	_, err := d.Approvals.Reject(d.moderator.Ctx, &approvalsv1.RejectRequest{Community: "acme", Id: id, Reason: reason})
	return err
}

func (d *desk) updateAgent(req *communityv1.UpdateAgentRequest) {
	d.t.Helper()
	req.Community, req.Id = "acme", d.agent.ID
	_, err := d.Agents.UpdateAgent(d.acme.Owner.Ctx, req)
	require.NoError(d.t, err)
}
