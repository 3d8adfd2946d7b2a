package community_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/proxytest"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/ratelimit"
	"github.com/hamlet/hamlet/services/community/internal/threads"
)

type queryCounter struct{ queries int }

func (c *queryCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	c.queries++
	return ctx
}

func (*queryCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestGetTopicTakesFiveQueriesHoweverLongTheThread(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	authors := []stacktest.Actor{acme.Owner, acme.Member("member")}

	config, err := pgx.ParseConfig(h.DatabaseURL)
	require.NoError(t, err)
	counter := &queryCounter{}
	config.Tracer, config.RuntimeParams["search_path"] = counter, db.Schema.Name
	conn, err := pgx.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	resolver := &access.Service{DB: db.New(conn), Limits: ratelimit.New(db.New(conn), 0, 0)}
	service := &threads.Service{DB: db.New(conn)}
	ctx := origin.With(t.Context(), origin.Origin{Authorization: "Bearer " + acme.Owner.Key})

	for _, replies := range []int{0, 1, 100} {
		topic := acme.Topic(acme.Owner, fmt.Sprint("A thread of ", replies), "text")
		last := topic
		for i := range replies {
			last = acme.ReplyTo(last, authors[i%len(authors)], topic, fmt.Sprint("reply ", i))
		}
		if replies > 0 {
			acme.Solve(last)
		}
		// Once a minute, a request also notes the key's use and the visit.
		h.Exec("UPDATE community.keys SET last_used_at = now()")
		h.Exec("UPDATE community.members SET last_seen_at = now()")

		counter.queries = 0
		caller, err := resolver.ResolveCaller(ctx, &accessv1.ResolveCallerRequest{Community: "acme"})
		require.NoError(t, err)
		assert.Equal(t, 1, counter.queries, "to resolve the caller")
		thread, err := service.GetTopic(authz.WithCaller(ctx, authz.Caller{Caller: caller}),
			&communityv1.GetTopicRequest{Community: "acme", TopicId: topic})
		require.NoError(t, err)
		assert.Len(t, thread.GetPosts(), 1+replies)
		assert.Equal(t, 5, counter.queries, "with %d replies", replies)
	}
}

func TestAReplyHoldsItsCommunitysLockForTwoRoundTrips(t *testing.T) {
	t.Parallel()
	databaseURL, roundTrips := proxytest.CountRoundTrips(t, stacktest.MigratedDatabase(t), "Counted reply")
	h := stacktest.Start(t, settings.Env{"HAMLET_DATABASE_URL": databaseURL})
	acme := h.Community("acme")
	topic := acme.Topic(acme.Owner, "A question", "text")
	agent, parent := acme.TrustedAgent(), acme.Reply(acme.Owner, topic, "first")
	for i := range 20 {
		acme.ReplyTo(parent, agent, topic, fmt.Sprint("Counted reply ", i))
	}
	var counts []int
	for len(roundTrips) > 0 {
		counts = append(counts, <-roundTrips)
	}
	// The first use of a connection prepares its statements.
	assert.Equal(t, 2, slices.Min(counts), "%v", counts)
}
