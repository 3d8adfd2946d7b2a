package community_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/metadata"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestAChangeCommitsWithItsAuditEntryAndEvent(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	stacktest.RecordEvents(t, h.DB)
	acme := h.Community("acme")
	agent := acme.TrustedAgent()
	// Without the service token, a claim to have come through another transport is ignored.
	agent.Ctx = metadata.AppendToOutgoingContext(agent.Ctx, "x-request-id", "trace-me", "x-hamlet-transport", "web")
	topic := acme.Topic(agent, "A question", "text")

	assert.Equal(t, 1, h.Count(`
		SELECT count(*) FROM community.audit_entries a JOIN recorded_events o USING (id) JOIN community.keys k ON k.id = a.key_id
		WHERE a.request_id = 'trace-me' AND a.action = 'topic.created' AND a.transport = 'grpc' AND a.target_id = $1 AND a.actor_id = $2`,
		topic, agent.ID))
	assert.Contains(t, h.Log.String(), `"request_id":"trace-me"`)
	assert.NotContains(t, h.Log.String(), agent.Key)
}

func TestNothingIsPublishedIfItsAuditEntryFails(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	stacktest.RecordEvents(t, h.DB)
	acme := h.Community("acme")
	h.Exec("ALTER TABLE community.audit_entries ADD CONSTRAINT broken_on_purpose CHECK (false) NOT VALID")

	_, err := h.Threads.CreateTopic(acme.Owner.Ctx, &communityv1.CreateTopicRequest{
		Community: "acme", Category: "general", Title: "Title", Content: "text",
	})
	assert.NotContains(t, stacktest.RequireCode(t, apierr.Internal, err).Message, "broken_on_purpose")
	assert.Regexp(t, `CreateTopic.*query InsertAuditEntry: .*broken_on_purpose`, h.Log.String())
	assert.Zero(t, h.Count("SELECT count(*) FROM community.topics"))
	assert.Zero(t, h.Count("SELECT count(*) FROM recorded_events WHERE type = 'topic.created'"))
}

func TestWritersWaitingOnOneCommunityHoldUpNoOther(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	busy, calm := h.Community("busy"), h.Community("calm")
	slowWrite, err := h.DB.Begin(t.Context())
	require.NoError(t, err)
	_, err = slowWrite.Exec(t.Context(), "SELECT FROM community.content_versions WHERE community_id = $1 FOR UPDATE", busy.ID)
	require.NoError(t, err)

	var writers errgroup.Group
	for i := range 30 {
		writers.Go(func() error {
			_, err := h.Threads.CreateTopic(busy.Owner.Ctx, &communityv1.CreateTopicRequest{
				Community: "busy", Category: "general", Title: "Title", Content: fmt.Sprint(i),
			})
			return err
		})
	}
	const blocked = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.GreaterOrEqual(c, h.Count(blocked), 2) })
	calm.Thread(calm.Topic(calm.Owner, "Business as usual", "text"))
	assert.Equal(t, 2, h.Count(blocked))
	require.NoError(t, errors.Join(slowWrite.Rollback(t.Context()), writers.Wait()))
}

func TestPermissionsAreRecheckedAfterWaitingForTheLock(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	demoted, removed := acme.Member("admin"), acme.Member("member")
	acme.Update(&communityv1.UpdateCommunityRequest{Visibility: new("private")})
	earlier, err := h.DB.Begin(t.Context())
	require.NoError(t, err)
	_, err = earlier.Exec(t.Context(), "SELECT FROM community.content_versions FOR UPDATE")
	require.NoError(t, err)

	var regaining, rejoining errgroup.Group
	put := func(who stacktest.Actor, role string) func() error {
		return func() error {
			_, err := h.Members.PutMember(who.Ctx, &communityv1.PutMemberRequest{Community: "acme", UserId: who.ID, Role: role})
			return err
		}
	}
	regaining.Go(put(demoted, "admin"))
	rejoining.Go(put(removed, ""))
	h.AwaitBlocked(2)
	_, err = earlier.Exec(t.Context(), `WITH removal AS (DELETE FROM community.members WHERE user_id = $1)
		UPDATE community.members SET role = 'member' WHERE user_id = $2`, removed.ID, demoted.ID)
	require.NoError(t, errors.Join(err, earlier.Commit(t.Context())))

	stacktest.RequireCode(t, apierr.Forbidden, regaining.Wait())
	stacktest.RequireCode(t, apierr.NotFound, rejoining.Wait())
}
