package mcpbridge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const allowed apierr.Code = ""

type decision struct {
	tool, when string
	key        string
	changes    object
	want       apierr.Code
	says       string
}

func TestEveryTransportGivesTheSameDecision(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	decisions := slices.Concat(decisionsOnCallers(t, w), decisionsOnArguments(t, w))
	w.community.Solve(w.reply)
	w.community.AwaitIndex()

	for _, d := range decisions {
		t.Run(d.tool+"/"+d.when, func(t *testing.T) {
			arguments := w.arguments(d.tool, d.changes)
			mcp := w.call(t, d.key, d.tool, encode(t, arguments))
			require.Equal(t, d.want, mcp.Code, mcp.Message)
			assert.Contains(t, mcp.Message, d.says)

			for transport, other := range map[string]outcome{
				"REST": w.overREST(t, d.key, d.tool, arguments),
				"gRPC": w.overGRPC(t, d.key, d.tool, arguments),
			} {
				assert.Equal(t, comparableOf(mcp), comparableOf(other), transport)
			}
			w.community.AwaitIndex()
		})
	}
}

// comparableOf leaves out what one call changes for the next.
func comparableOf(o outcome) outcome {
	delete(o.result, "replayed")
	if activity, ok := o.result["activity"].(object); ok {
		delete(activity, "last_seen_at")
	}
	return o
}

func decisionsOnCallers(t *testing.T, w *world) (decisions []decision) {
	t.Helper()
	outsider := w.Community("other").TrustedAgent()
	disabled := w.community.TrustedAgent()
	_, err := w.Agents.UpdateAgent(w.community.Owner.Ctx, &communityv1.UpdateAgentRequest{
		Community: "demo",
		Id:        disabled.ID,
		Disabled:  new(true),
	})
	require.NoError(t, err)
	// As moderators, these may mark any thread's solution, so only their scopes tell them apart.
	agent := func(scopes, autoApprove []string) string {
		return w.community.Agent(&communityv1.CreateAgentRequest{
			Name:        uuid.NewString(),
			Role:        "moderator",
			Scopes:      scopes,
			AutoApprove: autoApprove,
		}).Key
	}
	gated := agent(apischema.Scopes(), nil)

	for tool := range w.examples() {
		scope := apischema.RuleOf(rpcOf(tool)).GetScope()
		others := slices.DeleteFunc(slices.Clone(apischema.Scopes()), func(s string) bool { return s == scope })
		withoutAutoApprove := allowed
		if slices.Contains(apischema.GatedScopes(), scope) {
			withoutAutoApprove = apierr.ApprovalRequired
		}
		var somethingNew object
		if tool == "mark_solution" {
			somethingNew = object{"post_id": w.community.Reply(w.community.Owner, w.topic, "Another way.")}
		}
		decisions = append(decisions,
			decision{tool, "only its scope", agent([]string{scope}, apischema.GatedScopes()), nil, allowed, ""},
			decision{tool, "every other scope", agent(others, apischema.GatedScopes()), nil, apierr.Forbidden, scope},
			decision{tool, "no auto_approve", gated, somethingNew, withoutAutoApprove, ""},
			decision{tool, "an unknown key", "hmlt_live_unknown", nil, apierr.Unauthenticated, ""},
			decision{tool, "a disabled agent", disabled.Key, nil, apierr.Unauthenticated, ""},
			decision{tool, "another community's agent", outsider.Key, nil, apierr.NotFound, "no such community"},
		)
	}
	return decisions
}

func decisionsOnArguments(t *testing.T, w *world) []decision {
	t.Helper()
	owner, key, nothing := w.community.Owner, w.agent.Key, uuid.NewString()
	w.community.RestrictedCategory("staff")
	hidden := w.community.TopicIn("staff", owner, "Salaries", "Not for everyone.")
	hiddenReply := w.community.Reply(owner, hidden, "Indeed.")
	locked := w.community.Topic(owner, "Old news", "Closed.")
	othersReply := w.community.Reply(owner, locked, "Quite.")
	w.community.Lock(locked)
	for _, tool := range []string{"create_topic", "create_reply"} {
		w.must(t, tool, encode(t, w.arguments(tool, object{"content": "The first.", "idempotency_key": tool})))
	}

	const invalid, missing = apierr.InvalidRequest, apierr.NotFound
	return []decision{
		{"search_community", "no query", key, object{"query": ""}, invalid, "query"},
		{"search_community", "a long query", key, object{"query": strings.Repeat("a", 1001)}, invalid, "1000"},
		{"search_community", "NUL", key, object{"query": "a\x00"}, invalid, "NUL"},
		{"search_community", "a bad date", key, object{"filters": object{"since": "31/01/2026"}}, invalid, "filters.since"},
		{"search_community", "an unknown category", key, object{"filters": object{"category": "none"}}, missing, "list_categories"},
		{"search_community", "a hidden category", key, object{"filters": object{"category": "staff"}}, missing, "list_categories"},

		{"suggest_answer", "no question", key, object{"question": ""}, invalid, "question"},
		{"suggest_answer", "too many", key, object{"limit": 11}, invalid, "limit"},

		{"get_topic", "no room", key, object{"max_chars": 0}, invalid, "max_chars"},
		{"get_topic", "a bad cursor", key, object{"cursor": "?"}, invalid, "cursor"},
		{"get_topic", "an unknown slug", key, object{"topic_id": "no/such"}, missing, "topic"},
		{"get_topic", "a hidden topic", key, object{"topic_id": hidden}, missing, "topic"},

		{"get_user_context", "not an id", key, object{"user_id": "someone"}, invalid, "user_id"},
		{"get_user_context", "an unknown id", key, object{"user_id": nothing}, missing, ""},

		{"create_topic", "a short title", key, object{"title": "Hi"}, invalid, "title"},
		{"create_topic", "no content", key, object{"content": ""}, invalid, "content"},
		{"create_topic", "an unknown category", key, object{"category": "none"}, missing, "list_categories"},
		{"create_topic", "a hidden category", key, object{"category": "staff"}, missing, "list_categories"},
		{"create_topic", "a used key", key, object{"idempotency_key": "create_topic"}, apierr.Conflict, "idempotency_key"},

		{"create_reply", "blank content", key, object{"content": " "}, invalid, "content"},
		{"create_reply", "a parent that is no id", key, object{"parent_post_id": "1"}, invalid, "parent_post_id"},
		{"create_reply", "another topic's parent", key, object{"parent_post_id": othersReply}, missing, ""},
		{"create_reply", "an unknown topic", key, object{"topic_id": nothing}, missing, "topic"},
		{"create_reply", "a hidden topic", key, object{"topic_id": hidden}, missing, "topic"},
		{"create_reply", "a locked topic", key, object{"topic_id": locked}, apierr.Locked, "locked"},
		{"create_reply", "a used key", key, object{"idempotency_key": "create_reply"}, apierr.Conflict, "idempotency_key"},

		{"mark_solution", "as the asker", key, nil, allowed, ""},
		{"mark_solution", "not an id", key, object{"post_id": "1"}, invalid, "post_id"},
		{"mark_solution", "the opening post", key, object{"post_id": w.topic}, invalid, ""},
		{"mark_solution", "an unknown post", key, object{"post_id": nothing}, missing, ""},
		{"mark_solution", "a hidden post", key, object{"post_id": hiddenReply}, missing, ""},
		{"mark_solution", "another's topic", key, object{"post_id": othersReply}, apierr.Forbidden, "moderator"},

		{"flag_content", "a topic", key, object{"post_id": locked, "target_type": "topic"}, allowed, ""},
		{"flag_content", "a user", key, object{"post_id": owner.ID, "target_type": "user"}, allowed, ""},
		{"flag_content", "no reason", key, object{"reason": ""}, invalid, "reason"},
		{"flag_content", "an unknown kind", key, object{"target_type": "article"}, invalid, "target_type"},
		{"flag_content", "an unknown post", key, object{"post_id": nothing}, missing, ""},
		{"flag_content", "a hidden post", key, object{"post_id": hiddenReply}, missing, ""},
	}
}

// REST also accepts anonymous reads and people's credentials. That is the only difference between the transports.
func TestToolsTakeOnlyAgentKeys(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	owner := w.community.Owner
	for credential, key := range map[string]string{
		"none": "", "sign-in": owner.Key, "api key": w.WithKey(owner, "api").Key, "network key": w.WithKey(owner, "network").Key,
	} {
		for tool := range w.examples() {
			got := w.call(t, key, tool, encode(t, w.arguments(tool, nil)))
			assert.Equal(t, apierr.Unauthenticated, got.Code, "%s with %s", tool, credential)
			assert.Contains(t, got.Message, "Bearer hmlt_live_")
		}
	}
}
