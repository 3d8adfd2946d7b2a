package community_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func readAsAgent(h *stacktest.Hamlet, key string) error {
	_, err := h.Communities.ListCategories(h.As(key), &communityv1.ListCategoriesRequest{Community: "acme"})
	return err
}

func TestChangesCountFromTheNextRequest(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	agent := acme.TrustedAgent()
	update := func(req *communityv1.UpdateAgentRequest) *communityv1.Agent {
		req.Community, req.Id = "acme", agent.ID
		updated, err := h.Agents.UpdateAgent(acme.Owner.Ctx, req)
		require.NoError(t, err)
		return updated
	}

	assert.Len(t, update(&communityv1.UpdateAgentRequest{Disabled: new(true)}).GetScopes(), len(apischema.Scopes()), "lists that are not sent stay")
	stacktest.RequireCode(t, apierr.Unauthenticated, readAsAgent(h, agent.Key))
	update(&communityv1.UpdateAgentRequest{Disabled: new(false)})
	require.NoError(t, readAsAgent(h, agent.Key))

	update(&communityv1.UpdateAgentRequest{UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"scopes"}}})
	assert.Contains(t, stacktest.RequireCode(t, apierr.Forbidden, readAsAgent(h, agent.Key)).Message, `"community:read"`)
}

func TestRenamingReachesSearch(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	agent := acme.TrustedAgent()
	acme.Topic(agent, "Kestrels", "text")
	acme.AwaitIndex()
	_, err := h.Agents.UpdateAgent(acme.Owner.Ctx, &communityv1.UpdateAgentRequest{Community: "acme", Id: agent.ID, Name: new("triage")})
	require.NoError(t, err)

	acme.AwaitIndex()
	found, err := h.Search.Search(t.Context(), &searchv1.SearchRequest{Community: "acme", Query: "kestrels"})
	require.NoError(t, err)
	assert.Equal(t, "triage (agent)", found.GetResults()[0].GetAuthor())
}

func TestKeysRotateWithNoGap(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	agent := acme.TrustedAgent()
	fresh, err := h.Agents.CreateAgentKey(acme.Owner.Ctx, &communityv1.CreateAgentKeyRequest{Community: "acme", Id: agent.ID})
	require.NoError(t, err)
	assert.Regexp(t, `^hmlt_live_\w{26}$`, fresh.GetKey())
	require.NoError(t, errors.Join(readAsAgent(h, agent.Key), readAsAgent(h, fresh.GetKey())))

	keys, err := h.Agents.ListAgentKeys(acme.Owner.Ctx, &communityv1.ListAgentKeysRequest{Community: "acme", Id: agent.ID})
	require.NoError(t, err)
	_, err = h.Agents.RevokeAgentKey(acme.Owner.Ctx, &communityv1.RevokeAgentKeyRequest{
		Community: "acme", Id: agent.ID, KeyId: keys.GetKeys()[0].GetId(),
	})
	require.NoError(t, err)
	stacktest.RequireCode(t, apierr.Unauthenticated, readAsAgent(h, agent.Key))
	require.NoError(t, readAsAgent(h, fresh.GetKey()))
}

func TestKeyExpiresForGood(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	agent := acme.TrustedAgent()
	key, err := h.Agents.CreateAgentKey(acme.Owner.Ctx, &communityv1.CreateAgentKeyRequest{Community: "acme", Id: agent.ID})
	require.NoError(t, err)
	expire := func(after time.Duration) error {
		_, err := h.Agents.UpdateAgentKey(acme.Owner.Ctx, &communityv1.UpdateAgentKeyRequest{
			Community: "acme", Id: agent.ID, KeyId: key.GetId(), ExpiresAt: timestamppb.New(time.Now().Add(after)),
		})
		return err
	}

	require.NoError(t, errors.Join(expire(time.Hour), readAsAgent(h, key.GetKey()), expire(-time.Second)))
	stacktest.RequireCode(t, apierr.Unauthenticated, readAsAgent(h, key.GetKey()))
	stacktest.RequireCode(t, apierr.Conflict, expire(time.Hour))
}

func TestDeletedAgentLeavesItsPosts(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	agent := acme.TrustedAgent()
	topic := acme.Topic(agent, "A question", "text")
	_, err := h.Agents.DeleteAgent(acme.Owner.Ctx, &communityv1.DeleteAgentRequest{Community: "acme", Id: agent.ID})
	require.NoError(t, err)

	stacktest.RequireCode(t, apierr.Unauthenticated, readAsAgent(h, agent.Key))
	assert.Equal(t, "helper (agent)", acme.Thread(topic).GetTopic().GetAuthor())
}
