package community_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestConversationIsItsParticipantsAlone(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	stacktest.RecordEvents(t, h.DB)
	acme := h.Community("acme")
	one, two := acme.Member("member"), acme.Member("member")
	eventsBefore := h.Count("SELECT count(*) FROM recorded_events")
	conversation, err := h.Messages.CreateConversation(one.Ctx, &communityv1.CreateConversationRequest{
		Community: "acme", ParticipantIds: []string{two.ID}, Content: "kestrel",
	})
	require.NoError(t, err)
	id := conversation.GetId()
	rude, err := h.Messages.SendMessage(two.Ctx, &communityv1.SendMessageRequest{Community: "acme", Id: id, Content: "buzzard"})
	require.NoError(t, err)
	read := func(who stacktest.Actor, id string, newestFirst bool) (contents []string, err error) {
		req := &communityv1.ListMessagesRequest{Community: "acme", Id: id, Limit: new(int32(1)), NewestFirst: newestFirst}
		for more := true; more && err == nil; more = req.GetCursor() != "" {
			var page *communityv1.ListMessagesResponse
			page, err = h.Messages.ListMessages(who.Ctx, req)
			for _, message := range page.GetMessages() {
				contents = append(contents, message.GetContent())
			}
			req.Cursor = page.GetNextCursor().GetValue()
		}
		return contents, err
	}

	oldestFirst, _ := read(two, id, false)
	newestFirst, _ := read(one, id, true)
	assert.Equal(t, []string{"kestrel", "buzzard", "buzzard", "kestrel"}, append(oldestFirst, newestFirst...))
	_, nonexistent := read(one, uuid.NewString(), false)
	for _, outsider := range []stacktest.Actor{acme.Owner, h.Operator(), h.Person("Outsider")} {
		_, err := read(outsider, id, false)
		assert.Equal(t, apierr.From(nonexistent), stacktest.RequireCode(t, apierr.NotFound, err))
	}
	assert.Empty(t, acme.Find("kestrel"))
	assert.Equal(t, eventsBefore, h.Count("SELECT count(*) FROM recorded_events"))
	assert.Zero(t, h.Count("SELECT count(*) FROM community.audit_entries a WHERE a::text ~ $1", id+"|kestrel"))

	report := &communityv1.FlagContentRequest{Community: "acme", TargetType: "message", PostId: rude.GetId(), Reason: "abuse"}
	_, err = h.Flags.FlagContent(acme.Owner.Ctx, report)
	stacktest.RequireCode(t, apierr.NotFound, err)
	flagged, err := h.Flags.FlagContent(one.Ctx, report)
	require.NoError(t, err)
	flag, err := h.Flags.GetFlag(acme.Owner.Ctx, &communityv1.GetFlagRequest{Community: "acme", Id: flagged.GetFlagId()})
	require.NoError(t, err)
	assert.Equal(t, "buzzard", flag.GetTarget().GetContent())
	assert.NotContains(t, flag.String(), "kestrel")

	for _, leaver := range []stacktest.Actor{one, two} {
		assert.Equal(t, 2, h.Count("SELECT count(*) FROM community.messages"))
		_, err = h.Messages.LeaveConversation(leaver.Ctx, &communityv1.LeaveConversationRequest{Community: "acme", Id: id})
		require.NoError(t, err)
	}
	assert.Zero(t, h.Count("SELECT count(*) FROM community.messages"))
}

func TestConversationIsWithOtherMembers(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	for id, want := range map[string]apierr.Code{
		acme.Owner.ID: apierr.InvalidRequest, h.Person("Outsider").ID: apierr.NotFound, acme.TrustedAgent().ID: apierr.NotFound,
	} {
		_, err := h.Messages.CreateConversation(acme.Owner.Ctx, &communityv1.CreateConversationRequest{
			Community: "acme", ParticipantIds: []string{id}, Content: "text",
		})
		stacktest.RequireCode(t, want, err)
	}
}
