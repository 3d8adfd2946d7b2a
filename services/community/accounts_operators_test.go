package community_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestDeactivationEndsKeysAndSignIns(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	operator, person := h.Operator(), h.Person("Leaver")
	withKey := h.WithKey(person, "api")
	signIn := func() error {
		_, err := h.Accounts.SignIn(t.Context(), &communityv1.SignInRequest{Email: person.Email, Password: stacktest.Password})
		return err
	}

	_, err := h.Accounts.DeactivateUser(operator.Ctx, &communityv1.DeactivateUserRequest{Id: operator.ID})
	stacktest.RequireCode(t, apierr.Conflict, err)
	_, err = h.Accounts.DeactivateUser(operator.Ctx, &communityv1.DeactivateUserRequest{Id: person.ID})
	require.NoError(t, err)
	stacktest.RequireCode(t, apierr.Unauthenticated, signIn())

	_, err = h.Accounts.UpdateUser(operator.Ctx, &communityv1.UpdateUserRequest{Id: person.ID, Deactivated: new(false)})
	require.NoError(t, errors.Join(err, signIn()))
	for _, old := range []stacktest.Actor{person, withKey} {
		_, err := h.Accounts.GetMe(old.Ctx, &communityv1.GetMeRequest{})
		stacktest.RequireCode(t, apierr.Unauthenticated, err)
	}
}
