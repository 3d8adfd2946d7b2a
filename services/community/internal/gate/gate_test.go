package gate

import (
	"context"
	"crypto/sha256"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apischema"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func TestPublishersMustMatchTheGatedRPCs(t *testing.T) {
	t.Parallel()
	publisher := func(context.Context, *write.Tx, string, *draftsv1.Draft) (*draftsv1.Published, error) {
		return nil, nil
	}
	publishers := map[string]Publisher{}
	for action := range apischema.WriteKinds() {
		publishers[action] = publisher
	}
	require.NoError(t, new(Gate).Register(publishers))

	publishers["no_such_action"] = publisher
	require.ErrorContains(t, new(Gate).Register(publishers), `"no_such_action", which no RPC declares`)
	delete(publishers, "mark_solution")
	assert.ErrorContains(t, new(Gate).Register(publishers), `"mark_solution", for which no publisher is registered`)
}

func TestFingerprintsAreStable(t *testing.T) {
	t.Parallel()
	draft := &draftsv1.Draft{Action: "create_topic", Category: new("general"), Title: new("Why?"), Content: "Text."}
	stored := sha256.Sum256([]byte("create_topic\x00general\x00\x00\x00\x00Why?\x00Text.\x00false"))
	assert.Equal(t, stored, fingerprint(draft))

	draft.Arguments = map[string]string{"tag": "dns"}
	assert.NotEqual(t, stored, fingerprint(draft))
}

func TestOnlyANewPostsResultIsStoredWithItsTitle(t *testing.T) {
	t.Parallel()
	for action, want := range map[string]bool{"create_topic": true, "mark_solution": false} {
		result := &draftsv1.Published{Title: new("hunter2"), Slug: new("hunter2"), Url: new("https://example.com/c/acme/t/hunter2")}
		dropUnerasableText(result, &draftsv1.Draft{Action: action, TopicId: new("its-id")})
		assert.Equal(t, want, strings.Contains(result.String(), "hunter2"), action)
	}
}
