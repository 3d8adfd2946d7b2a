//go:build chaos

package chaos_test

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/pgtest"
)

// These can be down, as well as the components.
const postgres, nats component.Name = "postgres", "nats"

type fault struct {
	name         string
	target       component.Name
	cause, clear func()
}

// schedule goes through the kinds of fault in a new order each round, and erases NATS once, halfway.
// Every fifth outage also kills a component.
func (s site) schedule(random *rand.Rand, count int) (outages [][]fault) {
	var kills []fault
	for _, name := range component.All {
		replica := s.Replicas[name][0]
		kills = append(kills, fault{"kill " + string(name), name, func() { replica.Kill() }, replica.Start})
	}
	database := pgtest.Server()
	resumePostgres := func() { require.NoError(s.t, database.Resume(s.t.Context())) }
	resumeNATS := func() { require.NoError(s.t, s.NATS.Resume()) }
	kinds := slices.Concat(kills, []fault{
		{"restart Postgres", postgres, database.Stop, resumePostgres},
		{"crash Postgres", postgres, database.Crash, resumePostgres},
		{"restart NATS", nats, s.NATS.Stop, resumeNATS},
	})

	for i := range count - 1 {
		if i%len(kinds) == 0 {
			random.Shuffle(len(kinds), func(a, b int) { kinds[a], kinds[b] = kinds[b], kinds[a] })
		}
		outage := []fault{kinds[i%len(kinds)]}
		if also := kills[random.IntN(len(kills))]; i%5 == 4 && also.target != outage[0].target {
			outage = append(outage, also)
		}
		outages = append(outages, outage)
	}
	// With webhook down for a while first, NATS is sure to lose events that it has not delivered.
	erase := func() {
		time.Sleep(time.Second)
		require.NoError(s.t, s.NATS.Erase())
	}
	killWebhook := kills[slices.Index(component.All, component.Webhook)]
	return slices.Insert(outages, len(outages)/2, []fault{killWebhook, {"erase NATS", nats, erase, resumeNATS}})
}

func (s site) inject(outage []fault, probes *probes, random *rand.Rand) {
	probes.awaitAll()
	var down []component.Name
	for _, f := range outage {
		s.t.Log(f.name)
		f.cause()
		down = append(down, f.target)
	}
	probes.check(down)
	time.Sleep(time.Second + time.Duration(random.IntN(1000))*time.Millisecond)
	for _, f := range outage {
		f.clear()
	}
}
