package community_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestQueuedWritesEndWithTheirKey(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	signedOut, revoked, expiring := acme.Member("member"), acme.Member("member"), h.WithKey(acme.Member("member"), "api")
	key, err := h.Accounts.CreateUserKey(revoked.Ctx, &communityv1.CreateUserKeyRequest{Scopes: []string{"api"}})
	require.NoError(t, err)

	for name, c := range map[string]struct {
		writer context.Context
		end    func() error
	}{
		"signing out": {signedOut.Ctx, func() error {
			_, err := h.Accounts.SignOut(signedOut.Ctx, &communityv1.SignOutRequest{})
			return err
		}},
		"revoking": {h.As(key.GetKey()), func() error {
			_, err := h.Accounts.RevokeUserKey(revoked.Ctx, &communityv1.RevokeUserKeyRequest{Id: key.GetId()})
			return err
		}},
		"expiring": {expiring.Ctx, func() error {
			_, err := h.DB.Exec(t.Context(), "UPDATE community.keys SET expires_at = now() WHERE actor_id = $1", expiring.ID)
			return err
		}},
	} {
		release := h.Lock("SELECT FROM community.content_versions FOR UPDATE")
		outcomes := make([]error, 5)
		var writers sync.WaitGroup
		for i := range outcomes {
			writers.Go(func() {
				request := &communityv1.CreateTopicRequest{Community: "acme", Category: "general", Title: name, Content: fmt.Sprint(i)}
				_, outcomes[i] = h.Threads.CreateTopic(c.writer, request)
			})
		}
		h.AwaitBlocked(2)
		require.NoError(t, c.end(), name)
		release()
		writers.Wait()
		for _, err := range outcomes {
			stacktest.RequireCode(t, apierr.Unauthenticated, err)
		}
	}
	assert.Zero(t, h.Count("SELECT count(*) FROM community.topics"))
}

func TestAQueuedWriteCannotGiveAnEndedSignInANewKey(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	person := h.Person("Member")
	release := h.Lock("SELECT FROM community.actors FOR UPDATE")
	var creating errgroup.Group
	creating.Go(func() error {
		_, err := h.Accounts.CreateUserKey(person.Ctx, &communityv1.CreateUserKeyRequest{})
		return err
	})
	h.AwaitBlocked(1)
	h.Exec("DELETE FROM community.keys")
	release()
	stacktest.RequireCode(t, apierr.Unauthenticated, creating.Wait())
	assert.Zero(t, h.Count("SELECT count(*) FROM community.keys"))
}
