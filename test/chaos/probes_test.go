//go:build chaos

package chaos_test

import (
	"crypto/rand"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/platform/component"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// probe is one use of Hamlet. It must work unless something in needs is down. needs[0] is the component that it connects to.
type probe struct {
	name  string
	needs []component.Name
	try   func() outcome
}

type probes struct {
	all            []probe
	slowestRefusal time.Duration
	t              *testing.T
}

func (s site) newProbes() *probes {
	const calm = "/communities/calm"
	s.Operator.OK("POST /communities", object{"slug": "calm", "visibility": "public"})
	_, trusted := s.Operator.NewAgent("calm", "trusted", apischema.GatedScopes()...)
	_, held := s.Operator.NewAgent("calm", "held")
	topic := func() object { return object{"category": "general", "title": rand.Text(), "content": "text"} }
	with := func(more ...component.Name) []component.Name {
		return append([]component.Name{component.Gateway, component.Community, postgres}, more...)
	}
	return &probes{t: s.t, all: []probe{
		{"the API's description", []component.Name{component.Gateway}, func() outcome {
			return outcomeOf(s.Operator.Get("/openapi.json"))
		}},
		{"the guide", []component.Name{component.Gateway, component.MCPBridge}, func() outcome {
			return outcomeOf(s.Operator.Get("/llms.txt"))
		}},
		{"reading over gRPC", []component.Name{component.Community, postgres}, s.readOverGRPC},
		{"reading", with(), func() outcome { return overREST(trusted, "GET "+calm+"/topics", nil) }},
		{"writing", with(), func() outcome { return overREST(trusted, "POST "+calm+"/topics", topic()) }},
		{"writing over MCP", with(component.MCPBridge), func() outcome { return overMCP(trusted, "calm", "create_topic", topic()) }},
		{"searching", with(component.Search), func() outcome { return overREST(trusted, "GET "+calm+"/search?query=text", nil) }},
		{"searching over MCP", with(component.MCPBridge, component.Search), func() outcome {
			return overMCP(trusted, "calm", "search_community", object{"query": "text"})
		}},
		{"a held write", with(component.Approvals), func() outcome {
			return overREST(held, "POST "+calm+"/topics", object{"category": "general", "title": "Held", "content": "text"})
		}},
		{"the queue", with(component.Approvals), func() outcome { return overREST(s.Operator, "GET "+calm+"/approvals", nil) }},
		{"webhooks", with(component.Webhook), func() outcome { return overREST(s.Operator, "GET "+calm+"/webhooks", nil) }},
	}}
}

func (s site) readOverGRPC() outcome {
	conn, err := grpc.NewClient(s.Replicas[component.Community][0].Address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return outcome{code: noAnswer, text: err.Error()}
	}
	defer conn.Close()
	_, err = communityv1.NewThreadServiceClient(conn).ListTopics(s.t.Context(), &communityv1.ListTopicsRequest{Community: "calm"})
	switch {
	case err == nil:
		return outcome{code: succeeded}
	case apierr.From(err).Unwrap() != nil: // The error comes from gRPC itself.
		return outcome{code: noAnswer, text: err.Error()}
	default:
		return outcome{code: apierr.From(err).Code, text: err.Error()}
	}
}

func (p *probes) awaitAll() {
	require.EventuallyWithT(p.t, func(c *assert.CollectT) {
		for _, probe := range p.all {
			got := probe.try()
			require.True(c, got.accepted(), "%s: %s", probe.name, got.text)
		}
	}, recoveryTimeout, 50*time.Millisecond)
}

func (p *probes) allSucceed() bool {
	return !slices.ContainsFunc(p.all, func(probe probe) bool { return !probe.try().accepted() })
}

// A call must fail fast when a dependency is down, before even the shortest RPC deadline.
const deadline = 5 * time.Second

func (p *probes) check(down []component.Name) {
	isDown := func(name component.Name) bool { return slices.Contains(down, name) }
	for _, probe := range p.all {
		start := time.Now()
		got := probe.try()
		switch {
		case isDown(probe.needs[0]):
			assert.Equal(p.t, noAnswer, got.code, "%s without %s", probe.name, down)
		case slices.ContainsFunc(probe.needs, isDown):
			assert.Equal(p.t, apierr.Internal, got.code, "%s without %s: %s", probe.name, down, got.text)
			assert.NotContains(p.t, got.text, "127.0.0.1", "the cause is for the log")
			assert.Less(p.t, time.Since(start), deadline, "%s without %s", probe.name, down)
			p.slowestRefusal = max(p.slowestRefusal, time.Since(start))
		default:
			assert.True(p.t, got.accepted(), "%s without %s: %s", probe.name, down, got.text)
		}
	}
}
