package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/origin"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

const (
	// One address cannot lock an account's owner out, and many cannot guess freely.
	guessesFromOneAddress = 10
	guessesFromAll        = 100
	// Past this many callers in a minute, new ones share a bucket, so that memory stays bounded.
	mostBuckets = 100_000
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

// NewLimits returns limits, of which one that is 0 is off. That on passwords follows from that on writes.
func NewLimits(q *db.Queries, readsPerMinute, writesPerMinute int) *Limits {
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

func (l *Limits) charge(ctx context.Context, caller authz.Caller, budget apiv1.Budget) error {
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
		return l.countAttempt(ctx, "address "+from.Machine(), limit, "There have been too many sign-ins and sign-ups from this address.")
	case from.Charged:
		return nil
	default:
		return l.take(bucketKey{budget, cmp.Or(caller.GetActorId(), from.Machine())}, limit)
	}
}

func (l *Limits) take(key bucketKey, perMinute int) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.buckets[key] == nil && len(l.buckets) >= mostBuckets {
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
	if l.perMinute[apiv1.Budget_BUDGET_PASSWORDS] == 0 {
		return nil
	}
	const reason = "There have been too many wrong passwords for this account."
	if err := l.countAttempt(ctx, guesser(ctx, email), guessesFromOneAddress, reason); err != nil {
		return err
	}
	return l.countAttempt(ctx, "account "+email, guessesFromAll, reason)
}

// ForgiveGuesses follows an attempt that was right.
func (l *Limits) ForgiveGuesses(ctx context.Context, email string) error {
	return errors.Join(l.db.ForgetPasswordAttempts(ctx, Hash(guesser(ctx, email))), l.db.ForgetPasswordAttempts(ctx, Hash("account "+email)))
}

func guesser(ctx context.Context, email string) string {
	return "guesser " + origin.From(ctx).Machine() + " " + email
}

func (l *Limits) countAttempt(ctx context.Context, counter string, limit int, reason string) error {
	count, err := l.db.CountPasswordAttempt(ctx, Hash(counter))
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
