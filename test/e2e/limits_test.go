package e2e_test

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/test/harness"
)

// The limits here are so low that they do not refill while a test runs.

func TestARequestCountsOnceOnEveryTransport(t *testing.T) {
	t.Parallel()
	hamlet := harness.StartDev(t, t.TempDir(), "HAMLET_READS_PER_MINUTE=3", "HAMLET_WRITES_PER_MINUTE=2")
	agent := hamlet.Operator.As(hamlet.AgentKey)
	overMCP := agent.MCP("/c/demo/mcp")
	search := &searchv1.SearchRequest{Community: "demo", Query: "key"}
	overGRPC := stacktest.Dial(t, hamlet.GRPC).Search
	ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+agent.Key)

	agent.OK("GET /communities/demo/search?query=key", nil)
	overMCP.OK("search_community", object{"query": "key"})
	_, err := overGRPC.Search(ctx, search)
	require.NoError(t, err)

	refused := agent.Do("GET /communities/demo/categories", nil)
	assert.Equal(t, http.StatusTooManyRequests, refused.Status)
	assert.Equal(t, refused.Get("error.details.retry_after_seconds").Raw, refused.Header.Get("Retry-After"))
	assert.Positive(t, overMCP.Refused(apierr.RateLimited, "list_categories", nil).Get("details.retry_after_seconds").Int())
	_, err = overGRPC.Search(metadata.AppendToOutgoingContext(ctx, "x-hamlet-charged", "true"), search)
	assert.Positive(t, stacktest.RequireCode(t, apierr.RateLimited, err).RetryAfter)

	// Writes have their own limit, and so does each other caller.
	// Reading an approval is not charged for the search and thread lookups.
	reply := object{"topic_id": "how-do-i-rotate-an-agent-key", "content": "Thanks."}
	held := overMCP.Refused(apierr.ApprovalRequired, "create_reply", reply)
	for range 3 {
		hamlet.Operator.OK("GET /communities/demo/approvals/"+held.Get("details.approval_id").Str, nil)
		hamlet.Operator.OK("POST /communities/demo/import", object{"source": "exempt"})
	}
}

func TestAnonymousCallsAndInvalidKeysCountAgainstTheirAddress(t *testing.T) {
	t.Parallel()
	hamlet := harness.StartDev(t, t.TempDir(), "HAMLET_READS_PER_MINUTE=2")
	hamlet.Operator.As("").OK("GET /communities/demo", nil)
	assert.Equal(t, http.StatusUnauthorized, hamlet.Operator.As("hmlt_u_guess").Do("GET /me", nil).Status)
	assert.Equal(t, http.StatusTooManyRequests, hamlet.Operator.As("hmlt_u_another").Do("GET /me", nil).Status)
	hamlet.Operator.OK("GET /me", nil)
}

func TestPasswordLimitsAreExactAcrossReplicas(t *testing.T) {
	t.Parallel()
	anonymous := harness.StartCluster(t, 2, "HAMLET_WRITES_PER_MINUTE=60").Operator.As("")
	statuses := map[string]int{}
	guess := func(email string) {
		refusal := anonymous.Do("POST /sign-in", object{"email": email, "password": "a guess"})
		statuses[regexp.MustCompile(`open an account|this account|this address`).FindString(refusal.Get("error.message").Str)]++
	}
	for range 12 {
		guess("operator@example.com")
	}
	for i := range 5 {
		guess(fmt.Sprintf("nobody%d@example.com", i))
	}
	assert.Equal(t, map[string]int{"open an account": 13, "this account": 2, "this address": 2}, statuses)
}
