//go:build chaos

package chaos_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/test/harness"
)

// The chart's lowest memory limit for any component.
const memoryCap = 256 << 20

func TestOverloadGivesRefusalsWithinTheMemoryCap(t *testing.T) {
	s := site{Cluster: harness.StartCluster(t, 1, noRateLimits...), t: t}
	probes := s.newProbes()
	s.Operator.OK("POST /communities", object{"slug": slug, "visibility": "public", "network": "read"})
	_, agent := s.Operator.NewAgent(slug, "flood", apischema.GatedScopes()...)
	longest := strings.Repeat("word ", 13_000)
	large := object{"category": "general", "title": "Large", "content": longest}
	topic := s.Operator.OK("POST "+community+"/topics", large).Get("topic_id").Str
	for i := range 6 {
		agent.OK("POST "+community+"/topics/"+topic+"/replies", object{"content": fmt.Sprint(longest, i)})
	}
	threads := stacktest.Dial(t, map[component.Name]string{component.Community: s.Addresses(component.Community)})
	ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+agent.Key)
	overGRPC := func(err error) outcome {
		if err == nil {
			return outcome{code: succeeded}
		}
		return outcome{code: apierr.From(err).Code, text: err.Error()}
	}

	// flood makes the calls all at once, and checks how they ended, the memory so far, and that Hamlet works afterwards.
	flood := func(label string, count int, otherwise apierr.Code, call func(n int) outcome) (refused int) {
		var mutex sync.Mutex
		var calls sync.WaitGroup
		ended := map[apierr.Code]int{}
		for n := range count {
			calls.Go(func() {
				got := call(n)
				mutex.Lock()
				defer mutex.Unlock()
				ended[got.code]++
				if ended[got.code] == 1 {
					assert.Contains(t, []apierr.Code{apierr.RateLimited, otherwise}, got.code, "%s: %.300s", label, got.text)
				}
			})
		}
		calls.Wait()
		peaks := map[component.Name]int64{}
		for _, name := range component.All {
			peak, err := s.Replicas[name][0].PeakMemory()
			require.NoError(t, err)
			assert.Less(t, peak, int64(memoryCap), "%s after %s", name, label)
			peaks[name] = peak >> 20
		}
		t.Logf("%s: %v; peak MiB so far: %v", label, ended, peaks)
		probes.awaitAll()
		return ended[apierr.RateLimited]
	}

	// The lock stays until the first refusal, so there must be one.
	release := s.stallTopics()
	assert.Positive(t, flood("reads of a stalled table", 3000, succeeded, func(int) outcome {
		defer release()
		return overREST(agent, "GET "+community+"/topics", nil)
	}))
	release = s.stallTopics()
	assert.Positive(t, flood("stalled writes over gRPC", 2000, succeeded, func(n int) outcome {
		defer release()
		_, err := threads.Threads.CreateTopic(ctx, &communityv1.CreateTopicRequest{
			Community: slug, Category: "general", Title: fmt.Sprint("Topic ", n), Content: longest[:20_000],
		})
		return overGRPC(err)
	}))
	flood("reads of a large thread", 1000, succeeded, func(int) outcome { return overREST(agent, "GET "+community+"/topics/"+topic, nil) })
	flood("the same over MCP", 1000, succeeded, func(int) outcome { return overMCP(agent, slug, "get_topic", object{"topic_id": topic}) })
	overPages := func(paths ...string) func(int) outcome {
		return func(n int) outcome {
			response, err := agent.Get(paths[n%len(paths)])
			if response.Status == apierr.RateLimited.HTTPStatus() {
				return outcome{code: apierr.RateLimited}
			}
			return outcomeOf(response, err)
		}
	}
	flood("the same as a page", 1000, succeeded, overPages("/c/"+slug+"/t/"+topic))
	flood("the costliest pages", 600, succeeded, overPages(s.Operator.CostlyPages(slug)...))
	flood("its answers on the network", 1200, succeeded, func(int) outcome {
		return toolOutcome(agent.As("").PostTool("/mcp", "check_answer", object{"question_id": topic, "wait_seconds": 1}))
	})
	flood("long questions", 1000, succeeded, func(int) outcome {
		return overMCP(agent, slug, "suggest_answer", object{"question": longest[:20_000]})
	})

	tinyValues := json.RawMessage("[{}" + strings.Repeat(",{}", 340_000) + "]")
	flood("bodies of tiny values", 100, apierr.InvalidRequest, func(int) outcome {
		return overREST(agent, "POST "+community+"/import", object{"records": tinyValues})
	})
	flood("the same over MCP", 100, apierr.InvalidRequest, func(int) outcome {
		return overMCP(agent, slug, "get_topic", object{"topic_id": tinyValues})
	})
	emptyScopes := &communityv1.CreateAgentRequest{Community: slug, Scopes: make([]string, 500_000)}
	flood("the same over gRPC", 50, apierr.InvalidRequest, func(int) outcome {
		_, err := threads.Agents.CreateAgent(ctx, emptyScopes)
		return overGRPC(err)
	})
	tooLarge := strings.Repeat("x", 2<<20)
	flood("bodies past the limit", 200, apierr.InvalidRequest, func(int) outcome {
		return overREST(agent, "POST "+community+"/topics", object{"content": tooLarge})
	})
}

// stallTopics keeps every query of topics waiting, until release is first called.
func (s site) stallTopics() (release func()) {
	conn, err := pgx.Connect(s.t.Context(), s.DatabaseURL)
	require.NoError(s.t, err)
	_, err = conn.Exec(s.t.Context(), "BEGIN; LOCK community.topics")
	require.NoError(s.t, err)
	return sync.OnceFunc(func() { _ = conn.Close(s.t.Context()) })
}
