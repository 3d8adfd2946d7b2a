package community_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestATopicDropsBackWhenItsLatestReplyIsDeleted(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	old := acme.Topic(acme.Owner, "Old", "text")
	earlier := acme.Reply(acme.Owner, old, "earlier")
	newer := acme.Topic(acme.Owner, "Newer", "text")
	spam, latest := acme.Reply(acme.Owner, old, "spam"), acme.Reply(acme.Owner, old, "latest")
	firstAfterDeleting := func(reply string) string {
		_, err := h.Threads.DeletePost(acme.Owner.Ctx, &communityv1.DeletePostRequest{Community: "acme", PostId: reply})
		require.NoError(t, err)
		list, err := h.Threads.ListTopics(acme.Owner.Ctx, &communityv1.ListTopicsRequest{Community: "acme"})
		require.NoError(t, err)
		return list.GetTopics()[0].GetId()
	}
	assert.Equal(t, old, firstAfterDeleting(spam))
	assert.Equal(t, newer, firstAfterDeleting(latest))
	assert.Equal(t, newer, firstAfterDeleting(earlier))
}

func TestACallMustNameItsCommunity(t *testing.T) {
	t.Parallel()
	_, err := stacktest.Start(t).Threads.ListTopics(t.Context(), &communityv1.ListTopicsRequest{})
	assert.Equal(t, "community", stacktest.RequireCode(t, apierr.InvalidRequest, err).Violations[0].Path)
}
