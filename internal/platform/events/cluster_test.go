package events_test

import (
	"context"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/testkit/natstest"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

func TestNoEventIsLostWithTheDiskOfAClustersStream(t *testing.T) {
	t.Parallel()
	cluster := natstest.Start(t)
	r := newRigOn(t, cluster.URL)
	titles := r.consume(acceptAll)
	for i := range 20 {
		r.commit(strconv.Itoa(i))
	}
	r.expect(titles, "19")
	unread := events.New(t.Context(), "webhook.created", nil)
	require.NoError(t, pgx.BeginFunc(t.Context(), r.pool, func(tx pgx.Tx) error { return events.Add(t.Context(), tx, unread) }))
	r.awaitKept(1)

	restart := cluster.LoseDisk("HAMLET")
	r.commit("during the outage")
	restart()

	r.expect(titles, "during the outage")
	audited := make(chan string, 100)
	r.run(r.bus.Consume(events.CommunityAudit, func(_ context.Context, event *eventsv1.Event) error {
		audited <- event.GetId()
		return nil
	}))
	r.expect(audited, unread.GetId())
}
