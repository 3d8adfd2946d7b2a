package bench_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"github.com/hamlet/hamlet/internal/platform/component"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// request sends the nth request of a run.
type request func(n int) error

var transports = []string{"gRPC", "REST", "MCP"}

// throughput spreads its calls over the threads that searches find.
func (r run) throughput() {
	c := r.main
	conn, err := grpc.NewClient(c.Replicas[component.Community][0].Address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(r.tb, err)
	defer conn.Close()
	threads := communityv1.NewThreadServiceClient(conn)
	ctx := metadata.AppendToOutgoingContext(r.tb.Context(), "authorization", "Bearer "+c.agent.Key)

	topics := r.someTopics()
	texts := c.Questions(*seed+forThroughput, 1000, long)
	topic := func(n int) string { return topics[n%len(topics)] }
	// The number keeps a reply from being taken for a retry of an earlier one.
	content := func(n int) string { return fmt.Sprint(texts[n%len(texts)], " ", n) }
	path := func(n int) string { return "/communities/" + c.slug + "/topics/" + topic(n) }
	rest := func(route string, body object) error {
		response, err := c.agent.Try(route, body)
		if err == nil && response.Status != http.StatusOK {
			return fmt.Errorf("%s: %s", route, response.Raw)
		}
		return err
	}

	reads := r.overTransports("get_topic",
		func(n int) error {
			return errorOf(threads.GetTopic(ctx, &communityv1.GetTopicRequest{Community: c.slug, TopicId: topic(n)}))
		},
		func(n int) error { return rest("GET "+path(n), nil) },
		func(n int) error { return errorOf(c.try("get_topic", object{"topic_id": topic(n)})) },
	)
	writes := r.overTransports("create_reply",
		func(n int) error {
			reply := &communityv1.CreateReplyRequest{Community: c.slug, TopicId: topic(n), Content: content(n)}
			return errorOf(threads.CreateReply(ctx, reply))
		},
		func(n int) error { return rest("POST "+path(n)+"/replies", object{"content": content(n)}) },
		func(n int) error {
			return errorOf(c.try("create_reply", object{"topic_id": topic(n), "content": content(n)}))
		},
	)
	reads[slices.Index(transports, "MCP")].atLeast = 0.75
	heading := fmt.Sprintf("Throughput of %d clients, over %d threads", *clients, len(topics))
	r.section(heading, transports[0], slices.Concat(reads, writes)...)
	r.writing(writes[0].value)
}

func errorOf[T any](_ T, err error) error { return err }

func (r run) someTopics() (ids []string) {
	for _, query := range r.main.Searches(*seed+forThroughput, 100) {
		for _, id := range r.main.call("search_community", object{"query": query}).Get("results.#.topic_id").Array() {
			if !slices.Contains(ids, id.Str) {
				ids = append(ids, id.Str)
			}
		}
	}
	require.NotEmpty(r.tb, ids)
	return ids
}

// overTransports measures one request per transport, and compares the others with the first.
func (r run) overTransports(tool string, requests ...request) []figure {
	figures := make([]figure, len(transports))
	var sent atomic.Int64
	for i, send := range requests {
		r.rate(*duration, &sent, send) // This opens the connections, and fills the caches.
		figures[i] = figure{name: tool + " over " + transports[i], unit: "/s", value: r.rate(*duration, &sent, send)}
		if i > 0 {
			figures[i].baseline = figures[0].value
		}
		// The next transport does not pay for indexing what this one wrote.
		require.NoError(r.tb, errorOf(r.main.timeToSearchable()))
	}
	return figures
}

// rate returns the requests completed per second. Each client has one request in flight.
func (r run) rate(period time.Duration, sent *atomic.Int64, send request) float64 {
	before, start := sent.Load(), time.Now()
	var group errgroup.Group
	for range *clients {
		group.Go(func() (err error) {
			for err == nil && time.Since(start) < period {
				err = send(int(sent.Add(1)))
			}
			return err
		})
	}
	require.NoError(r.tb, group.Wait())
	return float64(sent.Load()-before) / time.Since(start).Seconds()
}
