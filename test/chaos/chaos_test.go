//go:build chaos

package chaos_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/internal/testkit/smtptest"
	"github.com/hamlet/hamlet/test/harness"
)

const (
	clients = 8
	// Clients work in this community, and probes in another.
	slug      = "storm"
	community = "/communities/" + slug
	// recoveryTimeout bounds each wait for Hamlet to recover. It is not a performance target.
	recoveryTimeout = 3 * time.Minute
)

// site has one replica of each component, so that a fault is an outage.
type site struct {
	*harness.Cluster
	t *testing.T
}

func TestNothingAcknowledgedIsLost(t *testing.T) {
	mail := smtptest.Start(t)
	env := []string{
		"HAMLET_WEBHOOK_ALLOW_CIDRS=127.0.0.1/32", "HAMLET_WEBHOOK_RETRY_SCHEDULE=1s,1s,5s,5s,30s",
		"HAMLET_SMTP_URL=" + mail.URL, "HAMLET_MAIL_FROM=" + smtptest.From,
	}
	s := site{harness.StartCluster(t, 1, append(env, noRateLimits...)...), t}
	s.Operator.OK("POST /communities", object{"slug": slug, "network": "read"})
	watcher := s.newWatcher()
	inbox := s.subscribe()
	probes := s.newProbes()
	book := &ledger{}

	ctx, stopClients := context.WithCancel(t.Context())
	working, ctx := errgroup.WithContext(ctx)
	for i := range uint64(clients) {
		c := s.newClient(book, rand.New(rand.NewPCG(*seed, 1+i)))
		working.Go(func() error { return c.work(ctx) })
	}
	reach := func(count int) {
		require.Eventually(t, func() bool { return book.acknowledged() >= count || ctx.Err() != nil }, recoveryTimeout, 10*time.Millisecond)
		if ctx.Err() != nil {
			require.NoError(t, working.Wait())
		}
	}

	random := rand.New(rand.NewPCG(*seed, 0))
	for i, outage := range s.schedule(random, *faults) {
		reach((i + 1) * *writes / (*faults + 1))
		s.inject(outage, probes, random)
	}
	reach(*writes)
	stopClients()
	require.NoError(t, working.Wait())
	t.Logf("%d writes acknowledged, %d attempts repeated, %d abandoned; the slowest refusal of a probe took %s",
		book.acknowledged(), book.repeated.Load(), book.abandoned.Load(), probes.slowestRefusal.Round(time.Millisecond))

	s.checkApprovals(book)
	found := s.checkPosts(book)
	s.checkEvents(book, inbox)
	s.checkNotifications(watcher, mail)
	s.checkIndex(len(found))
}
