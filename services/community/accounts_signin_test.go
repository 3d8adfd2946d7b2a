package community_test

import (
	"fmt"
	"log/slog"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community"
)

func TestASignInEndsWithItsCredential(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	h := stacktest.Start(t, p.settings())
	operator := h.Operator()
	// Each insert into keys waits for a lock that the test can hold.
	h.Exec(`CREATE FUNCTION public.pause() RETURNS trigger LANGUAGE plpgsql
		AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END'`)
	h.Exec("CREATE TRIGGER pause BEFORE INSERT ON community.keys FOR EACH ROW EXECUTE FUNCTION public.pause()")
	waiting := func() int {
		return h.Count("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
	}
	// race holds a lock, starts each step once those before it have ended or are waiting, and then lets them all finish.
	race := func(t *testing.T, lock string, steps ...func()) {
		t.Helper()
		tx, err := h.DB.Begin(t.Context())
		require.NoError(t, err)
		defer func() { _ = tx.Rollback(t.Context()) }()
		_, err = tx.Exec(t.Context(), lock)
		require.NoError(t, err)
		var running sync.WaitGroup
		ended := make(chan struct{}, len(steps))
		for i, step := range steps {
			running.Go(func() {
				step()
				ended <- struct{}{}
			})
			stacktest.Eventually(t, func(c *assert.CollectT) { assert.Greater(c, waiting()+len(ended), i) })
		}
		require.NoError(t, tx.Commit(t.Context()))
		running.Wait()
	}
	setDeactivated := func(person stacktest.Actor, deactivated bool) error {
		_, err := h.Accounts.UpdateUser(operator.Ctx, &communityv1.UpdateUserRequest{Id: person.ID, Deactivated: &deactivated})
		return err
	}
	reset := func(person stacktest.Actor) error {
		_, err := community.ResetPassword(t.Context(), slog.New(slog.DiscardHandler), h.DatabaseURL, person.Email)
		return err
	}

	for name, c := range map[string]struct {
		singleSignOn bool
		shutOut      func(stacktest.Actor) error
	}{
		"a changed password": {shutOut: func(person stacktest.Actor) error {
			request := &communityv1.ChangePasswordRequest{CurrentPassword: stacktest.Password, NewPassword: "something else"}
			_, err := h.Accounts.ChangePassword(person.Ctx, request)
			return err
		}},
		"a reset password":        {shutOut: reset},
		"a disconnected identity": {shutOut: reset, singleSignOn: true},
		"a deactivated account":   {shutOut: func(person stacktest.Actor) error { return setDeactivated(person, true) }},
	} {
		for _, signInCommitsFirst := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " ", signInCommitsFirst), func(t *testing.T) {
				person := h.Person("Asker")
				h.Exec("INSERT INTO community.identities VALUES ($1, $2, $3)", p.URL, person.Email, person.ID)
				answer := p.answerFor(t, h, verified(person.Email))
				var got *communityv1.SignInResponse
				var err error
				signIn := func() {
					if c.singleSignOn {
						got, err = h.Accounts.FinishSingleSignOn(t.Context(), &communityv1.FinishSingleSignOnRequest{Answer: answer})
					} else {
						got, err = h.Accounts.SignIn(t.Context(), &communityv1.SignInRequest{
							Email: person.Email, Password: stacktest.Password,
						})
					}
				}
				shutOut := func() { assert.NoError(t, c.shutOut(person)) }
				if signInCommitsFirst {
					race(t, "SELECT pg_advisory_xact_lock(1)", signIn, shutOut)
					require.NoError(t, err)
				} else {
					race(t, "LOCK community.audit_entries", shutOut, signIn)
					require.Error(t, err)
				}
				require.NoError(t, setDeactivated(person, false))
				_, err = h.Accounts.GetMe(h.As(got.GetToken()), &communityv1.GetMeRequest{})
				stacktest.RequireCode(t, apierr.Unauthenticated, err)
			})
		}
	}
}

func TestWrongPasswordsAreLimitedEvenIfWritesAreNot(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	require.Equal(t, "0", h.Env["HAMLET_WRITES_PER_MINUTE"])
	victim, guesser := h.Person("Victim"), h.Person("Guesser")
	try := func(address, email, password string) error {
		// The window stays open, however slow the machine.
		h.Exec("UPDATE community.password_attempts SET resets_at = now() + interval '1 hour'")
		ctx := metadata.AppendToOutgoingContext(t.Context(),
			origin.ServiceTokenHeader, h.ServiceToken, origin.TransportHeader, "rest", origin.ClientAddressHeader, address)
		_, err := h.Accounts.SignIn(ctx, &communityv1.SignInRequest{Email: email, Password: password})
		return err
	}
	const here, elsewhere = "192.0.2.1", "192.0.2.2"

	for range 10 {
		stacktest.RequireCode(t, apierr.Unauthenticated, try(here, victim.Email, "a guess"))
	}
	assert.Contains(t, stacktest.RequireCode(t, apierr.RateLimited, try(here, victim.Email, stacktest.Password)).Message, "this account")

	// A right password neither counts nor clears the address's count.
	require.NoError(t, try(here, guesser.Email, stacktest.Password))
	for i := range 20 {
		stacktest.RequireCode(t, apierr.Unauthenticated, try(here, fmt.Sprint(i, "@example.com"), "a guess"))
	}
	assert.Contains(t, stacktest.RequireCode(t, apierr.RateLimited, try(here, "next@example.com", "a guess")).Message, "this address")
	require.NoError(t, try(elsewhere, victim.Email, stacktest.Password))
}

func TestADomainIsTheSameInUnicodeAndInASCII(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	signUp := &communityv1.SignUpRequest{Name: "Reader", Email: "reader@xn--bcher-kva.test", Password: stacktest.Password}
	_, err := h.Accounts.SignUp(t.Context(), signUp)
	require.NoError(t, err)
	_, err = h.Accounts.SignIn(t.Context(), &communityv1.SignInRequest{Email: "Reader@B\u00dccher.test", Password: stacktest.Password})
	require.NoError(t, err)
	signUp.Email = "reader@b\u00fccher.test"
	_, err = h.Accounts.SignUp(t.Context(), signUp)
	stacktest.RequireCode(t, apierr.Conflict, err)
}
