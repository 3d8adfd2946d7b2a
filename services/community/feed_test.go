package community_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestOneVersionIsPulledInBoundedBatches(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	topic := acme.Topic(acme.Owner, "Long answers", "text")
	written := []string{topic, acme.Article("An article", "text")}
	for i := range 12 {
		written = append(written, acme.Reply(acme.Owner, topic, fmt.Sprint(i, strings.Repeat("🤔", 65_000))))
	}
	acme.Solve(written[2]) // It stamps the whole thread with one version.

	feed := communityv1.NewFeedServiceClient(h.Conns[component.Community])
	ctx := metadata.AppendToOutgoingContext(t.Context(), origin.ServiceTokenHeader, h.ServiceToken)
	first, err := feed.PullChanges(ctx, &communityv1.PullChangesRequest{CommunityId: acme.ID})
	require.NoError(t, err)
	require.True(t, first.GetMore())
	second, err := feed.PullChanges(ctx, &communityv1.PullChangesRequest{CommunityId: acme.ID, After: first.GetNext()})
	require.NoError(t, err)
	require.False(t, second.GetMore())

	var pulled []string
	for _, document := range append(first.GetDocuments(), second.GetDocuments()...) {
		pulled = append(pulled, document.GetId())
		assert.Equal(t, document.GetSourceType() != "kb", document.GetSolved())
	}
	assert.ElementsMatch(t, written, pulled)

	rest, err := feed.PullChanges(ctx, &communityv1.PullChangesRequest{CommunityId: acme.ID, After: second.GetNext()})
	require.NoError(t, err)
	assert.Empty(t, rest.GetDocuments())
}
