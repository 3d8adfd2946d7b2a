// Package ratelimit limits how often each caller may read, write and try a password.
package ratelimit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/secret"
)

const (
	// Per account: one IP address cannot lock the owner out, and many addresses cannot guess without limit.
	maxGuessesPerPair    = 10
	maxGuessesPerAccount = 100
	// Per IP address: this stops password spraying across accounts.
	maxGuessesPerAddress = 30
	// Past this many callers in a minute, new ones share a bucket, so that memory stays bounded.
	maxBuckets = 100_000
)

// Limits are the rate limits. Reads and writes are counted in this replica's memory,
// which costs a request nothing. Passwords are counted in Postgres, and so exactly.
type Limits struct {
	db        *db.Queries
	perMinute map[apiv1.Budget]int

	mutex   sync.Mutex
	buckets map[bucketKey]*rate.Limiter
}

type bucketKey struct {
	budget apiv1.Budget
	caller string
}

// New returns the rate limits. A limit of 0 is off. The limit on sign-ins and sign-ups is a quarter of the write limit.
// The limits on wrong passwords are fixed.
func New(q *db.Queries, readsPerMinute, writesPerMinute int) *Limits {
	return &Limits{
		db: q,
		perMinute: map[apiv1.Budget]int{
			apiv1.Budget_BUDGET_READS:     readsPerMinute,
			apiv1.Budget_BUDGET_WRITES:    writesPerMinute,
			apiv1.Budget_BUDGET_PASSWORDS: (writesPerMinute + 3) / 4,
		},
		buckets: map[bucketKey]*rate.Limiter{},
	}
}

// Charge counts one call against a budget, or refuses it.
func (l *Limits) Charge(ctx context.Context, caller authz.Caller, budget apiv1.Budget) error {
	from := origin.From(ctx)
	switch {
	case budget == apiv1.Budget_BUDGET_EXEMPT && !caller.AtLeast(authz.Admin):
		budget = apiv1.Budget_BUDGET_WRITES
	case budget == apiv1.Budget_BUDGET_PASSWORDS && caller.GetOperator():
		budget = apiv1.Budget_BUDGET_WRITES
	}
	limit := l.perMinute[budget]
	switch {
	case limit == 0:
		return nil
	case budget == apiv1.Budget_BUDGET_PASSWORDS:
		// By address even with a credential, or each new account would bring a new allowance.
		return l.countAttempt(ctx, "address "+from.ClientKey(), limit, "There have been too many sign-ins and sign-ups from this address.")
	case from.Charged:
		return nil
	case caller.IsPersonalAgent():
		// A member's agents share one allowance, or each new agent would bring another.
		return l.take(bucketKey{budget, "agents of " + caller.GetOwnerId()}, limit)
	default:
		return l.take(bucketKey{budget, cmp.Or(caller.GetActorId(), from.ClientKey())}, limit)
	}
}

// ChargeClientLookup counts the registration of an OAuth client, or the fetching of one's document, by an address or an account.
// The limit is that on sign-ins.
func (l *Limits) ChargeClientLookup(ctx context.Context, by string) error {
	limit := l.perMinute[apiv1.Budget_BUDGET_PASSWORDS]
	if limit == 0 {
		return nil
	}
	return l.countAttempt(ctx, "clients "+by, limit, "You have tried to connect too many clients.")
}

func (l *Limits) take(key bucketKey, perMinute int) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.buckets[key] == nil && len(l.buckets) >= maxBuckets {
		key.caller = ""
	}
	bucket := l.buckets[key]
	if bucket == nil {
		bucket = rate.NewLimiter(rate.Limit(perMinute)/60, perMinute)
		l.buckets[key] = bucket
	}
	if bucket.Allow() {
		return nil
	}
	wait := time.Duration((1 - bucket.Tokens()) / float64(bucket.Limit()) * float64(time.Second))
	noun := strings.ToLower(strings.TrimPrefix(key.budget.String(), "BUDGET_"))
	return apierr.Throttled(wait, fmt.Sprintf("You are over the limit of %d %s a minute.", perMinute, noun))
}

// ChargeGuess counts an attempt at one account's password.
func (l *Limits) ChargeGuess(ctx context.Context, email string) error {
	const tooMany = "There have been too many wrong passwords "
	counters := guessCountersOf(ctx, email)
	if err := l.countAttempt(ctx, counters.pair, maxGuessesPerPair, tooMany+"for this account."); err != nil {
		return err
	}
	if err := l.countAttempt(ctx, counters.address, maxGuessesPerAddress, tooMany+"from this address."); err != nil {
		return err
	}
	return l.countAttempt(ctx, counters.account, maxGuessesPerAccount, tooMany+"for this account.")
}

// ResetGuesses resets the account's counters after a correct password. The IP address is refunded only that attempt,
// or an attacker could clear its count by signing in to an account of their own.
func (l *Limits) ResetGuesses(ctx context.Context, email string) error {
	counters := guessCountersOf(ctx, email)
	if err := l.db.RefundPasswordAttempt(ctx, secret.Hash(counters.address)); err != nil {
		return err
	}
	if err := l.db.ForgetPasswordAttempts(ctx, secret.Hash(counters.pair)); err != nil {
		return err
	}
	return l.db.ForgetPasswordAttempts(ctx, secret.Hash(counters.account))
}

// guessCounters name the counts of wrong passwords: from a client's address, for an account, and for the two together.
type guessCounters struct{ address, account, pair string }

func guessCountersOf(ctx context.Context, email string) guessCounters {
	machine := origin.From(ctx).ClientKey()
	return guessCounters{address: "guesses " + machine, account: "account " + email, pair: "guesser " + machine + " " + email}
}

func (l *Limits) countAttempt(ctx context.Context, counter string, limit int, reason string) error {
	count, err := l.db.CountPasswordAttempt(ctx, secret.Hash(counter))
	if err == nil && int(count.Attempts) > limit {
		return apierr.Throttled(time.Until(count.ResetsAt), reason)
	}
	return err
}

// Prune forgets the callers who have their whole allowance again.
func (l *Limits) Prune(ctx context.Context) error {
	l.mutex.Lock()
	maps.DeleteFunc(l.buckets, func(_ bucketKey, bucket *rate.Limiter) bool { return bucket.Tokens() >= float64(bucket.Burst()) })
	l.mutex.Unlock()
	return l.db.PrunePasswordAttempts(ctx)
}
