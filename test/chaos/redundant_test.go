//go:build chaos

package chaos_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/localpg"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/natstest"
	"github.com/hamlet/hamlet/internal/testkit/proxytest"
	"github.com/hamlet/hamlet/internal/testkit/smtptest"
	"github.com/hamlet/hamlet/test/harness"
)

// redundantSite has two replicas of each component, Postgres with a synchronous standby, and three NATS servers.
// Faults strike the second replicas, and clients use the first gateway.
type redundantSite struct {
	site
	primary, standby *localpg.Cluster
	bus              *natstest.Cluster
	// databaseAddress is the one address by which all reach the primary.
	databaseAddress *proxytest.Proxy
	// The second replicas have a link each.
	postgresLinks, natsLinks map[component.Name]*proxytest.Proxy
}

func TestAllIsServedAgainSoonAfterAFreezeAStallOrAFailover(t *testing.T) {
	mail := smtptest.Start(t)
	s := startRedundantSite(t, siteEnv(mail))
	probes := s.newProbes()
	journey := s.newJourney()
	s.underLoad(journey.book, mail, func(reach func(writes int)) {
		reach(100)
		for _, fault := range []struct {
			name  string
			cause func() (clear func())
		}{
			{"one replica of each component freezes", s.freeze},
			{"one replica of each service loses its link to Postgres", s.stallPostgres},
			{"one replica of each service loses its link to NATS", s.stallNATS},
			{"the NATS server that leads the stream loses its disk", func() func() { return s.bus.LoseDisk("HAMLET") }},
			{"Postgres vanishes, and its standby is promoted", s.failOver},
		} {
			awaitService(t, probes, journey)
			clearFault := fault.cause()
			took := awaitService(t, probes, journey)
			t.Logf("%s: all was served again after %s", fault.name, took.Round(100*time.Millisecond))
			assert.Less(t, took, 30*time.Second, fault.name)
			clearFault()
		}
	})
}

func startRedundantSite(t *testing.T, extraEnv []string) *redundantSite {
	t.Helper()
	primary, err := localpg.Start(t.Context(), t.TempDir(), "fsync=off")
	require.NoError(t, err)
	t.Cleanup(primary.Stop)
	standby, err := primary.StartStandby(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(standby.Stop)
	execute(t, primary.URL, "ALTER SYSTEM SET synchronous_standby_names = '*'")
	execute(t, primary.URL, "SELECT pg_reload_conf()")

	s := &redundantSite{
		primary: primary, standby: standby, bus: natstest.Start(t), databaseAddress: proxytest.Start(t, primary.URL, nil),
		postgresLinks: map[component.Name]*proxytest.Proxy{}, natsLinks: map[component.Name]*proxytest.Proxy{},
	}
	s.site = site{Cluster: harness.PlanClusterOn(t, s.databaseAddress.URL, 2), t: t, pause: 100 * time.Millisecond}
	env := slices.Concat(s.PlainEnv(), extraEnv, []string{"HAMLET_NATS_URL=" + s.bus.URL, "HAMLET_NATS_REPLICAS=3", "HAMLET_DATABASE_POOL_SIZE=6"})
	output, err := harness.Run(t, env, "migrate")
	require.NoError(t, err, output)
	s.Bootstrap(env)
	oneServer, _, _ := strings.Cut(s.bus.URL, ",")
	for _, name := range component.All {
		s.postgresLinks[name], s.natsLinks[name] = proxytest.Start(t, s.DatabaseURL, nil), proxytest.Start(t, oneServer, nil)
	}
	s.Start(func(component.Name) []string { return env })
	for _, name := range component.All {
		s.Replicas[name][1].Restart("HAMLET_DATABASE_URL="+s.postgresLinks[name].URL, "HAMLET_NATS_URL="+s.natsLinks[name].URL)
	}
	return s
}

func execute(t *testing.T, databaseURL, sql string) (rows int64) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	tag, err := conn.Exec(t.Context(), sql)
	require.NoError(t, err)
	return tag.RowsAffected()
}

func (s *redundantSite) freeze() (thaw func()) {
	return s.strikeEach(func(name component.Name) func() { return s.Replicas[name][1].Freeze() })
}

func (s *redundantSite) stallPostgres() (resume func()) {
	return s.strikeEach(func(name component.Name) func() { return s.postgresLinks[name].Stall() })
}

func (s *redundantSite) stallNATS() (resume func()) {
	var resumes []func()
	for _, link := range s.natsLinks {
		resumes = append(resumes, link.Stall())
	}
	return s.together(resumes)
}

// strikeEach strikes search while it holds an index's lock, community while it holds a community's, and then the others.
func (s *redundantSite) strikeEach(strike func(component.Name) (undo func())) (undoAll func()) {
	holding := func(name component.Name, lock string) (undo func()) {
		for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
			undo = strike(name)
			time.Sleep(200 * time.Millisecond)
			held := execute(s.t, s.DatabaseURL, `SELECT FROM pg_stat_activity JOIN pg_locks USING (pid) WHERE granted AND `+lock+`
				AND application_name LIKE 'hamlet-`+string(name)+` %' AND wait_event_type = 'Client' AND state_change < now() - interval '0.15 s'`)
			if held > 0 {
				return undo
			}
			undo()
			require.Less(s.t, time.Since(start), recoveryTimeout, "%s was never caught with its lock", name)
		}
	}
	undos := []func(){
		holding(component.Search, "locktype = 'advisory'"),
		holding(component.Community, "relation = 'community.content_versions'::regclass AND mode = 'RowShareLock'"),
	}
	for _, name := range []component.Name{component.Approvals, component.Webhook, component.MCPBridge, component.Gateway} {
		undos = append(undos, strike(name))
	}
	return s.together(undos)
}

// together also runs the functions when the test ends, since a frozen process cannot be stopped.
func (s *redundantSite) together(undos []func()) (undoAll func()) {
	undoAll = func() {
		for _, undo := range undos {
			undo()
		}
	}
	s.t.Cleanup(undoAll)
	return undoAll
}

// failOver leaves the old connections hanging, and lets the address lead to the standby for a while before it is promoted.
func (s *redundantSite) failOver() (nothingToClear func()) {
	standby, err := url.Parse(s.standby.URL)
	require.NoError(s.t, err)
	s.databaseAddress.Redirect(standby.Host)
	s.primary.Crash()
	promotion := time.AfterFunc(8*time.Second, func() { execute(s.t, s.standby.URL, "SELECT pg_promote()") })
	return func() { promotion.Stop() }
}
