package community_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestProfileShowsOnlyWhatTheCallerMaySee(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme, other := h.Community("acme"), h.Community("other")
	author, agent := acme.Member("member"), acme.TrustedAgent()
	acme.RestrictedCategory("staff", author)
	open := acme.Topic(author, "In the open", "text")
	acme.Solve(acme.Reply(author, open, "solved it"))
	acme.Reply(author, acme.TopicIn("staff", author, "Behind doors", "text"), "more")
	profile := func(ctx context.Context, id string) *communityv1.UserContext {
		got, err := h.Members.GetUserContext(ctx, &communityv1.GetUserContextRequest{Community: "acme", UserId: id})
		require.NoError(t, err)
		return got
	}
	counts := func(p *communityv1.UserContext) []int32 {
		return []int32{p.GetActivity().GetTopicsCreated(), p.GetActivity().GetRepliesPosted(), p.GetActivity().GetSolutionsAuthored()}
	}

	seen := profile(agent.Ctx, author.ID)
	assert.Equal(t, []int32{1, 1, 1}, counts(seen))
	require.Len(t, seen.GetRecentTopics(), 1)
	assert.Equal(t, open, seen.GetRecentTopics()[0].GetId())
	assert.Equal(t, "staff", seen.GetGroups()[0].GetSlug())
	assert.NotNil(t, seen.GetActivity().GetLastSeenAt())
	assert.Equal(t, []int32{2, 2, 1}, counts(profile(acme.Owner.Ctx, author.ID)))

	for _, allowed := range []stacktest.Actor{author, agent, acme.Member("moderator")} {
		assert.Equal(t, author.Email, profile(allowed.Ctx, author.ID).GetUser().GetEmail().GetValue())
	}
	assert.Nil(t, profile(acme.Member("member").Ctx, author.ID).GetUser().GetEmail())
	assert.Nil(t, profile(t.Context(), author.ID).GetUser().GetEmail())

	outsider := profile(acme.Owner.Ctx, other.Owner.ID)
	assert.Nil(t, outsider.GetUser().GetEmail())
	assert.Nil(t, outsider.GetRole())
	assert.Equal(t, "member", profile(t.Context(), agent.ID).GetRole().GetValue())
	assert.Empty(t, profile(t.Context(), author.ID).GetGroups())
	_, err := h.Members.GetUserContext(t.Context(), &communityv1.GetUserContextRequest{Community: "acme", UserId: other.Owner.ID})
	stacktest.RequireCode(t, apierr.NotFound, err)
	_, err = h.Members.GetUserContext(agent.Ctx, &communityv1.GetUserContextRequest{Community: "acme", UserId: other.TrustedAgent().ID})
	stacktest.RequireCode(t, apierr.NotFound, err)
}
