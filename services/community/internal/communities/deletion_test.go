package communities_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/stack/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// traces lists the tables, of any service, in which a row matches.
func traces(t *testing.T, h *stacktest.Hamlet, pattern string) (found []string) {
	t.Helper()
	rows, _ := h.DB.Query(t.Context(), "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')")
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	for _, table := range tables {
		if h.Count("SELECT count(*) FROM "+table+" t WHERE t::text ~ $1 AND t::text !~ 'community.deleted'", pattern) > 0 {
			found = append(found, table)
		}
	}
	return found
}

func TestDeletingACommunityLeavesNothingOfItAnywhere(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme, other := h.Community("acme"), h.Community("other")
	kept := other.Topic(other.Owner, "Buzzards", "text")
	member, agent := acme.Member("member"), acme.TrustedAgent()
	acme.RestrictedCategory("staff", member, agent)
	topic := acme.TopicIn("staff", agent, "Kestrels", "kestrel")
	acme.Solve(acme.Reply(member, topic, "kestrel"))
	acme.Article("Kestrels", "kestrel")
	_, flagErr := h.Flags.FlagContent(agent.Ctx, &communityv1.FlagContentRequest{Community: "acme", PostId: topic, Reason: "kestrel"})
	_, messageErr := h.Messages.CreateConversation(member.Ctx, &communityv1.CreateConversationRequest{Community: "acme", ParticipantIds: []string{acme.Owner.ID}, Content: "kestrel"})
	require.NoError(t, errors.Join(flagErr, messageErr))
	_, err := h.Threads.CreateTopic(acme.GatedAgent().Ctx, &communityv1.CreateTopicRequest{Community: "acme", Category: "general", Title: "kestrel", Content: "kestrel"})
	stacktest.RequireCode(t, apierr.ApprovalRequired, err)
	acme.AwaitIndex()
	pattern := acme.ID + "|kestrel"
	require.Subset(t, traces(t, h, pattern), []string{"approvals.approvals", "community.messages", "community.outbox", "search.documents"})

	_, err = h.Communities.DeleteCommunity(acme.Owner.Ctx, &communityv1.DeleteCommunityRequest{Community: "acme"})
	require.NoError(t, err)
	conn, err := nats.Connect(h.NATS.URL)
	require.NoError(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	stream, err := js.Stream(t.Context(), "HAMLET")
	require.NoError(t, err)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Empty(c, traces(t, h, pattern))
		_, err := stream.GetLastMsgForSubject(t.Context(), "hamlet.events."+acme.ID+".>")
		assert.ErrorIs(c, err, jetstream.ErrMsgNotFound)
	})

	assert.Equal(t, []string{kept}, other.Find("buzzards"))
	assert.Empty(t, h.Community("acme").Find("kestrels"))
	assert.Equal(t, 1, h.Count("SELECT count(*) FROM community.audit_entries WHERE action = 'community.deleted' AND actor_id = $1", acme.Owner.ID))
}

func TestOnlyAnEmptyCategoryThatIsNotTheLastCanGo(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	topic := acme.Topic(acme.Owner, "A question", "text")
	remove := func(slug string) error {
		_, err := h.Communities.DeleteCategory(acme.Owner.Ctx, &communityv1.DeleteCategoryRequest{Community: "acme", Slug: slug})
		return err
	}

	stacktest.RequireCode(t, apierr.Conflict, remove("general"))
	_, err := h.Threads.DeleteTopic(acme.Owner.Ctx, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: topic})
	require.NoError(t, errors.Join(err, remove("general")))
	stacktest.RequireCode(t, apierr.Conflict, remove("support"))
}
