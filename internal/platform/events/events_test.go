package events_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/localnats"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
	"github.com/hamlet/hamlet/internal/testkit/pgtest"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// The tests borrow the community service's outbox tables.
var migratedDatabase = pgtest.Template("community", community.Migrate)

type rig struct {
	t       *testing.T
	nats    *localnats.Server // nil with a cluster
	natsURL string
	pool    *pgxpool.Pool
	bus     *events.Bus
}

func newRig(t *testing.T) *rig {
	t.Helper()
	local, err := localnats.Start(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(local.Stop)
	r := newRigOn(t, local.URL)
	r.nats = local
	return r
}

func newRigOn(t *testing.T, natsURL string) *rig {
	t.Helper()
	pool, err := pgxpool.New(t.Context(), migratedDatabase(t)+"&search_path=community")
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	r := &rig{t: t, natsURL: natsURL, pool: pool}
	r.bus = r.connect("our token")
	r.run(events.NewOutbox("community", r.bus, r.pool).Relay)
	return r
}

func connect(t *testing.T, natsURL, serviceToken string) (*events.Bus, error) {
	t.Helper()
	silent := telemetry.LogOnly(slog.New(slog.DiscardHandler))
	return events.Connect(t.Context(), silent, events.Config{URL: natsURL}, serviceToken, func() bool { return true })
}

func (r *rig) connect(serviceToken string) *events.Bus {
	bus, err := connect(r.t, r.natsURL, serviceToken)
	require.NoError(r.t, err)
	r.t.Cleanup(bus.Close)
	return bus
}

func (r *rig) run(work func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { work(r.t.Context()) })
	r.t.Cleanup(running.Wait)
}

// add leaves its transaction open.
func (r *rig) add(title string) pgx.Tx {
	tx, err := r.pool.Begin(r.t.Context())
	require.NoError(r.t, err)
	event := events.New(r.t.Context(), "article.created", &eventsv1.Subject{Title: title})
	event.CommunityId = uuid.NewString()
	require.NoError(r.t, events.Add(r.t.Context(), tx, event))
	return tx
}

func (r *rig) commit(title string) { require.NoError(r.t, r.add(title).Commit(r.t.Context())) }

// consume passes on the title of each event that judge accepts.
func (r *rig) consume(judge func(title string) error) <-chan string {
	titles := make(chan string, 100)
	r.run(r.bus.Consume(events.WebhookEnqueue, func(_ context.Context, event *eventsv1.Event) error {
		err := judge(event.GetSubject().GetTitle())
		if err == nil {
			titles <- event.GetSubject().GetTitle()
		}
		return err
	}))
	return titles
}

func acceptAll(string) error { return nil }

func (r *rig) expect(titles <-chan string, want ...string) {
	r.t.Helper()
	for len(want) > 0 {
		select {
		case title := <-titles:
			want = slices.DeleteFunc(want, func(w string) bool { return w == title })
		case <-time.After(time.Minute):
			r.t.Fatalf("never got %q", want)
		}
	}
}

func TestEventThatCommitsLateIsNotPassedOver(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	titles := r.consume(acceptAll)
	slow := r.add("began first")
	r.commit("committed first")
	r.expect(titles, "committed first")
	require.NoError(t, slow.Commit(t.Context()))
	r.expect(titles, "began first")
}

// awaitKept waits until the outbox has so many events, all of which it has sent.
func (r *rig) awaitKept(count int) {
	r.t.Helper()
	stacktest.Eventually(r.t, func(c *assert.CollectT) {
		var kept, sent int
		require.NoError(c, r.pool.QueryRow(r.t.Context(), "SELECT count(*), count(sent_at) FROM outbox").Scan(&kept, &sent))
		assert.Equal(c, []int{count, count}, []int{kept, sent})
	})
}

func (r *rig) jetStream() jetstream.JetStream {
	conn, err := nats.Connect(r.natsURL)
	require.NoError(r.t, err)
	r.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(r.t, err)
	return js
}

func TestAnEventIsKeptUntilItsConsumerHasHadIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.commit("a month ago")
	r.awaitKept(1)
	_, err := r.pool.Exec(t.Context(), "UPDATE outbox SET published_at = now() - interval '30 days', sent_at = now() - interval '30 days'")
	require.NoError(t, err)

	// A server of a cluster that has lost its disk returns with the stream as it was configured, and empty.
	js := r.jetStream()
	var stream jetstream.Stream
	stacktest.Eventually(t, func(c *assert.CollectT) {
		stream, err = js.Stream(t.Context(), "HAMLET")
		require.NoError(c, err)
		assert.Positive(c, stream.CachedInfo().State.LastSeq)
	})
	require.NoError(t, js.DeleteStream(t.Context(), "HAMLET"))
	_, err = js.CreateStream(t.Context(), stream.CachedInfo().Config)
	require.NoError(t, err)

	r.expect(r.consume(acceptAll), "a month ago")
	r.awaitKept(0)
}

func TestEventsFlowAgainAfterNATSLosesItsStorage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	titles := r.consume(acceptAll)
	r.commit("before")
	r.expect(titles, "before")
	require.NoError(t, r.nats.Erase())
	r.commit("during the outage")
	require.NoError(t, r.nats.Resume())
	r.expect(titles, "during the outage")
	r.awaitKept(0)
}

func TestAnEventWaitsForEachOfItsConsumers(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	event := events.New(t.Context(), "approval.requested", &eventsv1.Subject{Title: "for three"})
	require.NoError(t, pgx.BeginFunc(t.Context(), r.pool, func(tx pgx.Tx) error { return events.Add(t.Context(), tx, event) }))
	r.expect(r.consume(acceptAll), "for three")
	stacktest.Eventually(t, func(c *assert.CollectT) {
		var awaiting []string
		require.NoError(c, r.pool.QueryRow(t.Context(), "SELECT awaiting FROM outbox").Scan(&awaiting))
		assert.Equal(c, []string{events.CommunityAudit.Name, events.CommunityNotify.Name}, awaiting)
	})
	for _, consumer := range []events.Consumer{events.CommunityAudit, events.CommunityNotify} {
		r.run(r.bus.Consume(consumer, func(context.Context, *eventsv1.Event) error { return nil }))
	}
	r.awaitKept(0)
}

func TestInstallationsThatShareNATSTakeNoneOfEachOthersEvents(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.run(r.connect("their token").Consume(events.WebhookEnqueue, func(context.Context, *eventsv1.Event) error {
		t.Error("another installation got the event")
		return nil
	}))
	titles := r.consume(acceptAll)
	var want []string
	for i := range 20 {
		want = append(want, strconv.Itoa(i))
		r.commit(want[i])
	}
	r.expect(titles, want...)
	r.awaitKept(0)
}

func TestAStreamThatKeepsEventsForDaysIsMadeToDropThem(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.commit("first")
	r.awaitKept(1)
	js := r.jetStream()
	_, err := js.UpdateStream(t.Context(), jetstream.StreamConfig{
		Name: "HAMLET", Subjects: []string{"hamlet.events.>"}, MaxAge: 72 * time.Hour, Duplicates: 10 * time.Minute,
	})
	require.NoError(t, err)

	r.expect(r.consume(acceptAll), "first")
	stream, err := js.Stream(t.Context(), "HAMLET")
	require.NoError(t, err)
	assert.Less(t, stream.CachedInfo().Config.MaxAge, time.Minute)
}

func TestBadEventsHoldUpNoOthers(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	_, err := r.pool.Exec(t.Context(),
		`INSERT INTO outbox (id, community_id, type, payload) VALUES ($1, $1, 'article.created', '\xffff')`, uuid.Nil)
	require.NoError(t, err)
	for _, title := range []string{"panics", "always fails", "fails once", "fine"} {
		r.commit(title)
	}

	var failedOnce atomic.Bool
	r.expect(r.consume(func(title string) error {
		if title == "panics" {
			panic("a bug")
		}
		if title == "always fails" || title == "fails once" && !failedOnce.Swap(true) {
			return errors.New("not now")
		}
		return nil
	}), "fails once", "fine")
	r.awaitKept(3)
}
