package community_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestBannedMemberReadsAsANonMemberAndCannotWrite(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	moderator, troll := acme.Member("moderator"), acme.Member("moderator")
	topic := acme.Topic(troll, "A question", "text")
	ban := func(target stacktest.Actor) error {
		_, err := h.Bans.PutBan(moderator.Ctx, &communityv1.PutBanRequest{
			Community: "acme", UserId: target.ID, Reason: "spam", Until: timestamppb.New(time.Now().Add(time.Hour)),
		})
		return err
	}
	read := func() error {
		_, err := h.Threads.GetTopic(troll.Ctx, &communityv1.GetTopicRequest{Community: "acme", TopicId: topic})
		return err
	}

	stacktest.RequireCode(t, apierr.Forbidden, ban(acme.Owner))
	stacktest.RequireCode(t, apierr.Forbidden, ban(moderator))
	stacktest.RequireCode(t, apierr.InvalidRequest, ban(acme.TrustedAgent()))
	require.NoError(t, errors.Join(ban(troll), read()))

	_, err := h.Threads.UpdatePost(troll.Ctx, &communityv1.UpdatePostRequest{Community: "acme", PostId: topic, Content: "spam"})
	assert.Contains(t, stacktest.RequireCode(t, apierr.Forbidden, err).Message, "banned")
	_, err = h.Bans.LiftBan(troll.Ctx, &communityv1.LiftBanRequest{Community: "acme", UserId: troll.ID})
	stacktest.RequireCode(t, apierr.Forbidden, err)
	acme.Update(&communityv1.UpdateCommunityRequest{Visibility: new("private"), AutoJoin: new(true)})
	stacktest.RequireCode(t, apierr.NotFound, read())

	h.Exec("UPDATE community.bans SET until = now()")
	acme.Reply(troll, topic, "I am back.")
}

func TestAnOwnerWhoCanActAlwaysStays(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	second := acme.Member("owner")
	leave := func(who stacktest.Actor) error {
		_, err := h.Members.RemoveMember(who.Ctx, &communityv1.RemoveMemberRequest{Community: "acme", UserId: who.ID})
		return err
	}
	_, err := h.Bans.PutBan(acme.Owner.Ctx, &communityv1.PutBanRequest{Community: "acme", UserId: second.ID})
	require.NoError(t, err)
	stacktest.RequireCode(t, apierr.Conflict, leave(acme.Owner))
	_, err = h.Bans.LiftBan(acme.Owner.Ctx, &communityv1.LiftBanRequest{Community: "acme", UserId: second.ID})
	require.NoError(t, err)

	var leaving errgroup.Group
	leaving.Go(func() error { return leave(acme.Owner) })
	leaving.Go(func() error { return leave(second) })
	stacktest.RequireCode(t, apierr.Conflict, leaving.Wait())
	assert.Equal(t, 1, h.Count("SELECT count(*) FROM community.members"))
}
