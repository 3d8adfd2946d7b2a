package community_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestTheClientAuthenticatesAsTheProviderAsks(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	h := stacktest.Start(t, p.settings())
	// rediscover restarts the service, which then reads the provider's metadata again.
	rediscover := func(client clientAuth) {
		p.client.Store(&client)
		h.Stop(component.Community)
		require.NoError(t, h.Resume(t.Context(), component.Community))
		h.Clients = stacktest.Dial(t, h.Addresses)
	}
	signIn := func(person claims) (tokenRequests int32, err error) {
		request := &communityv1.FinishSingleSignOnRequest{Answer: p.answerFor(t, h, person)}
		_, err = h.Accounts.FinishSingleSignOn(t.Context(), request)
		return p.tokenRequests.Swap(0), err
	}

	for _, c := range []struct {
		client clientAuth
		tries  int32
	}{
		{clientAuth{supported: []string{post}, registered: post}, 1},
		{clientAuth{supported: []string{post, basic}, registered: basic}, 1},
		{clientAuth{supported: []string{basic, post}, registered: post}, 2},
		{clientAuth{registered: basic}, 1},
	} {
		rediscover(c.client)
		requests, err := signIn(claims{"refusal": "Not assigned to this app"})
		assert.Contains(t, stacktest.RequireCode(t, apierr.Forbidden, err).Message, "Not assigned to this app", c.client)
		assert.Equal(t, c.tries, requests, c.client)
		for _, want := range []int32{c.tries, 1} {
			requests, err = signIn(claims{"sub": "asker"})
			require.NoError(t, err, c.client)
			assert.Equal(t, want, requests, c.client)
		}
	}
	assert.Contains(t, h.Log.String(), "invalid_grant: Not assigned to this app")

	rediscover(clientAuth{supported: []string{"private_key_jwt"}})
	_, err := h.Accounts.StartSingleSignOn(t.Context(), &communityv1.StartSingleSignOnRequest{})
	stacktest.RequireCode(t, apierr.Internal, err)
	assert.Contains(t, h.Log.String(), "private_key_jwt")
	assert.NotContains(t, h.Log.String(), clientSecret)
}
