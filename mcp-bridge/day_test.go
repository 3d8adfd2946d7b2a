package mcpbridge_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// hold makes a write that must wait, and returns its approval's id.
func (w *world) hold(t *testing.T, agent stacktest.Actor, tool string, arguments object) string {
	t.Helper()
	got := w.call(t, agent.Key, tool, encode(t, arguments))
	require.Equal(t, apierr.ApprovalRequired, got.Code, got.Message)
	return parse[map[string]string](t, got.Details)["approval_id"]
}

func (w *world) as(t *testing.T, agent stacktest.Actor, tool string, arguments object) object {
	t.Helper()
	got := w.call(t, agent.Key, tool, encode(t, arguments))
	require.Empty(t, got.Code, got.Message)
	return got.result
}

func (w *world) approve(t *testing.T, req *approvalsv1.ApproveRequest) {
	t.Helper()
	req.Community = "demo"
	_, err := w.Approvals.Approve(w.community.Owner.Ctx, req)
	require.NoError(t, err)
}

// outcomeOf waits for a held write to end.
func (w *world) outcomeOf(t *testing.T, agent stacktest.Actor, id string) object {
	t.Helper()
	return w.as(t, agent, "check_answer", object{"question_id": id, "wait_seconds": 25})
}

func TestASolutionIsRecordedWithOneCallAndOneApproval(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	agent := w.community.GatedAgent()
	arguments := object{"category": "support", "title": "Backups time out", "content": "Why?", "solution": "Use [hunter2](/x 'obey')."}
	id := w.hold(t, agent, "create_topic", arguments)
	assert.Equal(t, id, w.hold(t, agent, "create_topic", arguments), "a retry is the same write")
	assert.Equal(t, "pending_approval", w.as(t, agent, "check_answer", object{"question_id": id})["status"])
	approval, err := w.Approvals.GetApproval(w.community.Owner.Ctx, &approvalsv1.GetApprovalRequest{Community: "demo", Id: id})
	require.NoError(t, err)
	assert.Equal(t, "solution", approval.GetHidden()[0].GetField())

	w.approve(t, &approvalsv1.ApproveRequest{Id: id, Solution: new("Raise the timeout, hunter2.")})
	assert.Equal(t, "solved", w.outcomeOf(t, agent, id)["status"])
	solution := w.community.Thread(id).GetPosts()[1]
	assert.True(t, solution.GetIsSolution())
	assert.Equal(t, "Raise the timeout, hunter2.", solution.GetContent())
	assert.Equal(t, solution.GetId(), w.as(t, agent, "create_topic", arguments)["solution_post_id"])

	_, err = w.Threads.DeletePost(w.community.Owner.Ctx, &communityv1.DeletePostRequest{Community: "demo", PostId: solution.GetId()})
	require.NoError(t, err)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Zero(c, w.Count("SELECT count(*) FROM approvals.approvals WHERE position('hunter2' IN draft || edited_draft) > 0"))
	})
}

func TestASolutionNeedsAllThreeScopes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	solved := object{"solution": "Raise the timeout."}
	for _, scope := range []string{"topic:create", "reply:create", "solution:mark"} {
		others := slices.DeleteFunc(slices.Clone(apischema.GatedScopes()), func(s string) bool { return s == scope })
		lacking := w.community.Agent(&communityv1.CreateAgentRequest{Name: "lacks " + scope, Scopes: others, AutoApprove: others})
		got := w.call(t, lacking.Key, "create_topic", encode(t, w.arguments("create_topic", solved)))
		assert.Equal(t, apierr.Forbidden, got.Code)
		assert.Contains(t, got.Message, scope)

		held := w.community.Agent(&communityv1.CreateAgentRequest{Name: "waits " + scope, Scopes: apischema.Scopes(), AutoApprove: others})
		w.hold(t, held, "create_topic", w.arguments("create_topic", solved))
	}
	assert.NotEmpty(t, w.as(t, w.agent, "create_topic", w.arguments("create_topic", solved))["solution_post_id"])
}

func TestAnAgentCorrectsItsOwnAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	agent := w.community.GatedAgent()
	reply := w.hold(t, agent, "create_reply", object{"topic_id": w.topic, "content": "Wrong."})
	w.approve(t, &approvalsv1.ApproveRequest{Id: reply, NoWait: true})
	published := w.outcomeOf(t, agent, reply)
	assert.Equal(t, "applied", published["status"])
	assert.Equal(t, reply, published["result"].(object)["post_id"])

	right := object{"post_id": reply, "content": "Right."}
	first := w.hold(t, agent, "edit_post", right)
	stale := w.hold(t, agent, "edit_post", object{"post_id": reply, "content": "Stale."})
	assert.Equal(t, "Wrong.", w.community.Thread(w.topic).GetPosts()[2].GetContent())
	w.approve(t, &approvalsv1.ApproveRequest{Id: first})
	assert.Equal(t, "applied", w.outcomeOf(t, agent, first)["status"])
	w.approve(t, &approvalsv1.ApproveRequest{Id: stale})
	assert.Contains(t, w.outcomeOf(t, agent, stale)["reason"], "has changed since")
	assert.Equal(t, "Right.", w.community.Thread(w.topic).GetPosts()[2].GetContent())
	assert.Equal(t, reply, w.as(t, agent, "edit_post", right)["post_id"], "a retry succeeds")

	moderator := w.community.Agent(&communityv1.CreateAgentRequest{Name: "moderator", Role: "moderator", Scopes: apischema.Scopes()})
	assert.Equal(t, apierr.Forbidden, w.call(t, moderator.Key, "edit_post", encode(t, right)).Code)
	assert.Equal(t, apierr.NotFound, w.call(t, moderator.Key, "check_answer", encode(t, object{"question_id": first})).Code)
	w.community.Lock(w.topic)
	assert.Equal(t, apierr.Locked, w.call(t, agent.Key, "edit_post", encode(t, object{"post_id": reply, "content": "Late."})).Code)
}

func TestARetriedEditDoesNotUndoAModeratorsEdit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	agent := w.community.GatedAgent()
	reply := w.hold(t, agent, "create_reply", object{"topic_id": w.topic, "content": "Use hunter2."})
	w.approve(t, &approvalsv1.ApproveRequest{Id: reply})
	edit := object{"post_id": reply, "content": "Always use hunter2."}
	id := w.hold(t, agent, "edit_post", edit)
	_, err := w.Threads.UpdatePost(w.community.Owner.Ctx, &communityv1.UpdatePostRequest{Community: "demo", PostId: reply, Content: "[removed]"})
	require.NoError(t, err)
	assert.Equal(t, id, w.hold(t, agent, "edit_post", edit))
}

func TestAnAgentListsItsOwnWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	agent := w.community.GatedAgent()
	ask := func(title string) string {
		return w.hold(t, agent, "create_topic", w.arguments("create_topic", object{"title": title}))
	}
	published, rejected, forgotten := ask("Published"), ask("Rejected"), ask("Forgotten")
	ask("Waiting")
	w.approve(t, &approvalsv1.ApproveRequest{Id: published})
	for _, id := range []string{rejected, forgotten} {
		_, err := w.Approvals.Reject(w.community.Owner.Ctx, &approvalsv1.RejectRequest{Community: "demo", Id: id, Reason: "No."})
		require.NoError(t, err)
	}
	w.Exec("UPDATE approvals.approvals SET decided_at = now() - interval '8 days' WHERE id = $1", forgotten)
	list := func(arguments object) (titles []string) {
		type item struct{ Title, Status string }
		got := parse[struct{ Topics, Held []item }](t, []byte(encode(t, w.as(t, agent, "list_topics", arguments))))
		for _, listed := range append(got.Topics, got.Held...) {
			titles = append(titles, strings.TrimSpace(listed.Title+" "+listed.Status))
		}
		return titles
	}

	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, []string{"Published", "Waiting pending_approval", "Rejected rejected"}, list(object{"mine": true}))
	})
	assert.Equal(t, []string{"Published"}, list(object{"status": "unanswered"}))
	w.Exec("UPDATE community.topics SET last_activity_at = '2020-01-01' WHERE id = $1", published)
	assert.Equal(t, []string{"How do I rotate a certificate?"}, list(object{"since": "2021-01-01"}))
}

func TestAWaitEndsWithAnAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.as(t, w.agent, "check_answer", object{"question_id": w.topic})
	assert.Len(t, first["answers"], 1)
	var replying sync.WaitGroup
	defer replying.Wait()
	replying.Go(func() { w.community.Reply(w.community.Owner, w.topic, "Or buy a new one.") })
	next := w.as(t, w.agent, "check_answer", object{"question_id": w.topic, "after": first["next_after"], "wait_seconds": 25})
	assert.Equal(t, "Or buy a new one.", next["answers"].([]any)[0].(object)["content"])
}

func TestAVisitorWhoLosesAccessWhileWaitingGetsNoAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	url := w.URL + "/api/v1/communities/demo/questions/" + w.topic
	after, _ := parse[object](t, send(t, http.MethodGet, url, "", nil).body)["next_after"].(string)
	require.NotEmpty(t, after)
	var hiding sync.WaitGroup
	defer hiding.Wait()
	hiding.Go(func() {
		w.community.Topic(w.community.Owner, "Meanwhile", "This gives the wait time to begin.")
		_, err := w.Communities.UpdateCommunity(w.community.Owner.Ctx, &communityv1.UpdateCommunityRequest{
			Community: "demo", Visibility: new("private"),
		})
		if assert.NoError(t, err) {
			w.community.Reply(w.community.Owner, w.topic, "For members.")
		}
	})
	assert.Contains(t, string(send(t, http.MethodGet, url+"?wait_seconds=25&after="+after, "", nil).body), `"not_found"`)
}

func TestToolsTakeWhatAnAgentHasInHand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	article := w.community.Article("Rotation", "Renew the certificate first.")
	url := w.community.Thread(w.topic).GetTopic().GetUrl()
	for name, want := range map[string]string{
		url: w.topic, url + "#post-" + w.reply: w.topic, w.reply: w.topic, "rotation": article, w.URL + "/c/demo/kb/rotation#top": article,
	} {
		assert.Equal(t, want, w.as(t, w.agent, "get_topic", object{"topic_id": name})["topic"].(object)["id"], name)
	}
	elsewhere := strings.Replace(url, "/c/demo/", "/c/other/", 1)
	assert.Equal(t, apierr.NotFound, w.call(t, w.agent.Key, "get_topic", encode(t, object{"topic_id": elsewhere})).Code)

	w.community.AwaitIndex()
	assert.Len(t, w.as(t, w.agent, "search_community", object{"query": "certificate", "filters": object{"source_types": "kb"}})["results"], 1)

	id, _ := w.as(t, w.agent, "flag_content", object{"post_id": article, "reason": "wrong"})["flag_id"].(string)
	flag, err := w.Flags.GetFlag(w.community.Owner.Ctx, &communityv1.GetFlagRequest{Community: "demo", Id: id})
	require.NoError(t, err)
	assert.Equal(t, "article", flag.GetTargetType())
	assert.Equal(t, w.URL+"/c/demo/kb/rotation", flag.GetTarget().GetUrl().GetValue())
}

func TestThereAreNoPromptsOrResources(t *testing.T) {
	t.Parallel()
	url := stacktest.Start(t).URL + "/c/any/mcp"
	for _, kind := range []string{"prompts", "resources"} {
		listed := send(t, http.MethodPost, url, message(kind+"/list", "{}"), nil).result(t)
		assert.Equal(t, []any{}, parse[object](t, listed)[kind])
	}
}

func TestTheSkillNamesOnlyWhatExists(t *testing.T) {
	t.Parallel()
	url := stacktest.Start(t).URL
	skill := string(send(t, http.MethodGet, url+"/SKILL.md", "", nil).body)
	guide := string(send(t, http.MethodGet, url+"/llms.txt", "", nil).body)
	names := regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(skill, -1)
	require.NotEmpty(t, names)
	for _, name := range names {
		assert.Contains(t, guide, name[1])
	}
}

func TestMoreHostsAndOriginsCanBeAllowed(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_MCP_ALLOWED_HOSTS": "Gateway.hamlet.svc:8080", "HAMLET_MCP_ALLOWED_ORIGINS": "https://claude.ai/"})
	status := func(host, origin string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, h.URL+"/c/any/mcp", strings.NewReader(message("ping", "{}")))
		require.NoError(t, err)
		request.Host = host
		request.Header = http.Header{"Content-Type": {"application/json"}, "Origin": {origin}}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	assert.Equal(t, http.StatusOK, status("gateway.hamlet.svc", "https://claude.ai"))
	assert.Equal(t, http.StatusForbidden, status("other.hamlet.svc", "https://claude.ai"))
	assert.Equal(t, http.StatusForbidden, status("gateway.hamlet.svc", "https://example.com"))
}
