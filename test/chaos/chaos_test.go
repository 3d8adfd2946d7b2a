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

type site struct {
	*harness.Cluster
	t *testing.T
	// pause is how long each client rests between its steps.
	pause time.Duration
}

func siteEnv(mail *smtptest.Server) []string {
	return append([]string{
		"HAMLET_WEBHOOK_ALLOW_CIDRS=127.0.0.1/32", "HAMLET_WEBHOOK_RETRY_SCHEDULE=1s,1s,5s,5s,30s",
		"HAMLET_SMTP_URL=" + mail.URL, "HAMLET_MAIL_FROM=" + smtptest.From,
	}, noRateLimits...)
}

// It runs one replica of each component, so that a fault is an outage.
func TestNothingAcknowledgedIsLost(t *testing.T) {
	mail := smtptest.Start(t)
	s := site{Cluster: harness.StartCluster(t, 1, siteEnv(mail)...), t: t}
	probes := s.newProbes()
	s.underLoad(&ledger{}, mail, func(reach func(writes int)) {
		random := rand.New(rand.NewPCG(*seed, 0))
		for i, outage := range s.schedule(random, *faults) {
			reach((i + 1) * *writes / (*faults + 1))
			s.inject(outage, probes, random)
		}
		reach(*writes)
	})
	t.Logf("the slowest refusal of a probe took %s", probes.slowestRefusal.Round(time.Millisecond))
}

// underLoad keeps clients at work while it calls causeFaults, and then checks that nothing was lost.
// reach waits until that many writes have been acknowledged.
func (s site) underLoad(book *ledger, mail *smtptest.Server, causeFaults func(reach func(writes int))) {
	t := s.t
	s.Operator.OK("POST /communities", object{"slug": slug, "visibility": "public", "network": "read"})
	watcher := s.newWatcher()
	inbox := s.subscribe()

	ctx, stopClients := context.WithCancel(t.Context())
	defer stopClients()
	working, ctx := errgroup.WithContext(ctx)
	for i := range uint64(clients) {
		c := s.newClient(book, rand.New(rand.NewPCG(*seed, 1+i)))
		working.Go(func() error { return c.work(ctx, s.pause) })
	}
	causeFaults(func(count int) {
		require.Eventually(t, func() bool { return book.acknowledged() >= count || ctx.Err() != nil }, recoveryTimeout, 10*time.Millisecond)
		if ctx.Err() != nil {
			require.NoError(t, working.Wait())
		}
	})
	stopClients()
	require.NoError(t, working.Wait())
	t.Logf("%d writes acknowledged, %d attempts repeated, %d abandoned", book.acknowledged(), book.repeated.Load(), book.abandoned.Load())

	s.checkApprovals(book)
	found := s.checkPosts(book)
	s.checkEvents(book, inbox)
	s.checkNotifications(watcher, mail)
	s.checkIndex(len(found))
}
