package community_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func (f forum) redaction(id string) *communityv1.Redaction {
	f.t.Helper()
	redaction, err := f.Redactions.GetRedaction(f.owner, &communityv1.GetRedactionRequest{Community: "acme", Id: id})
	require.NoError(f.t, err)
	return redaction
}

func TestRedactedTextLeavesEveryService(t *testing.T) {
	t.Parallel()
	f := newForum(t)
	const text = `Kestrel<"9>pw`
	for i := range 40 { // One dead document among these is too few for an ordinary merge.
		f.acme.Article(fmt.Sprint("Filler ", i), "text")
	}
	topic := f.publish(f.holdTopic("Login with "+text+" fails", "I tried "+text))
	oldSlug := f.acme.Thread(topic).GetTopic().GetSlug()
	f.must(f.Threads.UpdateTopic(f.owner, &communityv1.UpdateTopicRequest{
		Community: "acme", TopicId: topic, Title: new("Login fails"), Tags: []string{"login"},
	}))
	long := f.acme.Topic(f.acme.Owner, strings.Repeat("word ", 14)+text, "See /c/acme/t/"+oldSlug)
	cutSlug := f.acme.Thread(long).GetTopic().GetSlug()
	require.True(t, strings.HasSuffix(cutSlug, "kestrel-9"), cutSlug)
	reply := f.approve(&approvalsv1.ApproveRequest{Id: f.holdReply(topic, text), Content: new("Edited: " + text)}, "applied")
	waiting := f.holdReply(topic, "Still waiting: "+text)
	f.must(f.Approvals.Reject(f.owner, &approvalsv1.RejectRequest{Community: "acme", Id: f.holdReply(topic, "No."), Reason: text}))
	f.must(f.Flags.FlagContent(f.owner, &communityv1.FlagContentRequest{Community: "acme", PostId: reply, Reason: text, Details: text}))
	f.must(f.Ratings.RateAnswer(f.owner, &communityv1.RateAnswerRequest{Community: "acme", PostId: reply, Rating: "outdated", Note: text}))
	f.acme.Article(text, "All about "+text)
	sender := f.acme.Member("moderator")
	f.must(f.Messages.CreateConversation(sender.Ctx, &communityv1.CreateConversationRequest{
		Community: "acme", ParticipantIds: []string{f.acme.Member("member").ID}, Content: text,
	}))
	f.must(f.Search.SuggestAnswer(f.owner, &searchv1.SuggestAnswerRequest{Community: "acme", Question: "Can a falcon eat " + text + "?"}))
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Subset(c, stacktest.TablesWith(t, f.DB, "kestrel"), []string{
			"approvals.approvals", "community.messages", "community.notices", "community.receipts", "community.revisions",
			"community.settlements", "community.standings", "search.blocks", "search.questions", "webhook.attempts", "webhook.deliveries",
		})
	})

	request := &communityv1.CreateRedactionRequest{Community: "acme", Text: " " + text + "\n", DryRun: true}
	dryRun, err := f.Redactions.CreateRedaction(f.owner, request)
	require.NoError(t, err)
	var kinds []string
	for _, place := range dryRun.GetPlaces() {
		kinds = append(kinds, place.GetKind())
	}
	assert.ElementsMatch(t, []string{"topic", "revision", "topic", "reply", "rating", "flag", "article"}, kinds)
	assert.Contains(t, f.acme.Thread(topic).GetPosts()[0].GetContent(), text)

	f.Stop(component.Webhook)
	request.DryRun = false
	started, err := f.Redactions.CreateRedaction(f.owner, request)
	require.NoError(t, err)
	id := started.GetId().GetValue()
	assert.NotContains(t, strings.ToLower(fmt.Sprint(started, f.acme.Thread(oldSlug), f.acme.Thread(cutSlug))), "kestrel")
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, []string{"webhook"}, f.redaction(id).GetWaitingFor()) })
	f.Stop(component.Community)
	for _, part := range []component.Name{component.Community, component.Webhook} {
		require.NoError(t, f.Resume(t.Context(), part))
	}
	stacktest.Poll(t, func(c *assert.CollectT) { assert.Equal(c, "done", f.redaction(id).GetStatus()) })
	assert.Empty(t, stacktest.TablesWith(t, f.DB, "kestrel"))
	assert.False(t, f.StreamHas("estrel"))

	assert.Equal(t, "See /c/acme/t/login-with-redacted-fails", f.acme.Thread(long).GetPosts()[0].GetContent())
	assert.Equal(t, []string{"login"}, f.acme.Thread(topic).GetTopic().GetTags())
	assert.True(t, f.acme.Thread(topic).GetPosts()[1].GetOutdated(), "a redaction is no edit")
	assert.Equal(t, 1, f.Count("SELECT count(*) FROM community.revisions"))
	assert.Equal(t, 1, f.Count("SELECT count(*) FROM community.audit_entries WHERE action = 'text.redacted'"))
	assert.Equal(t, "Still waiting: [redacted]", f.approval(waiting).GetDraft().GetContent())
	again := f.acme.Topic(f.acme.Owner, "Login with "+text+" fails", "Again.")
	assert.NotEqual(t, again, f.acme.Thread(oldSlug).GetTopic().GetId(), "an old link must not open something else")
}

func TestARedactionLeavesWhatOnlyResemblesTheText(t *testing.T) {
	t.Parallel()
	f := newForum(t)
	const url = "postgres://billing_app:Kestrel9pw@billing-primary.cluster-abc123.eu-west-1.rds.internal:5432/billing?sslmode=require"
	const untouched = "falcon is our product; see falconry, postgresql and /c/acme/t/postgres"
	var others []string
	for _, title := range []string{"Postgres", "Upgrading to Postgres", "The falcon"} {
		others = append(others, f.acme.Topic(f.acme.Owner, title, untouched))
	}
	leak := f.acme.Topic(f.acme.Owner, "Is Falcon#! weak?", url)
	deleted := f.acme.Topic(f.acme.Owner, "Was Falcon#! weak?", "Gone.")
	f.must(f.Threads.DeleteTopic(f.owner, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: deleted}))
	f.acme.Reply(f.acme.Owner, leak, "See /c/acme/t/was-falcon-weak")
	for _, text := range []string{url, "Falcon#!", "community:read"} {
		f.must(f.Redactions.CreateRedaction(f.owner, &communityv1.CreateRedactionRequest{Community: "acme", Text: text}))
	}

	for i, slug := range []string{"postgres", "upgrading-to-postgres", "the-falcon"} {
		assert.Equal(t, slug, f.acme.Thread(others[i]).GetTopic().GetSlug())
		assert.Equal(t, untouched, f.acme.Thread(others[i]).GetPosts()[0].GetContent())
	}
	thread := f.acme.Thread(leak)
	assert.Equal(t, "is-redacted-weak", thread.GetTopic().GetSlug())
	assert.Equal(t, "[redacted]", thread.GetPosts()[0].GetContent())
	assert.Equal(t, "See /c/acme/t/was-redacted-weak", thread.GetPosts()[1].GetContent())
	assert.Zero(t, f.Count("SELECT count(*) FROM community.audit_entries WHERE details::text LIKE '%[redacted]%'"))
}

func TestRedactedTextLeavesNamesTagsAndSlugsThatHaveItAsItIs(t *testing.T) {
	t.Parallel()
	f := newForum(t)
	const text = "kestrel9pw"
	agent := f.acme.TrustedAgent()
	f.must(f.Agents.UpdateAgent(f.owner, &communityv1.UpdateAgentRequest{Community: "acme", Id: agent.ID, Name: new("bot " + text)}))
	f.must(f.Agents.CreateAgentKey(f.owner, &communityv1.CreateAgentKeyRequest{Community: "acme", Id: agent.ID, Name: text}))
	f.acme.Topic(agent, "Pumps", "Why?")
	topic := f.acme.Topic(f.acme.Owner, "Is "+text+" weak?", "See /c/acme/t/is-"+text+"-weak")
	f.must(f.Threads.UpdateTopic(f.owner, &communityv1.UpdateTopicRequest{Community: "acme", TopicId: topic, Tags: []string{text, "login"}}))
	f.awaitDelivery("weak?")
	f.acme.AwaitIndex()

	f.must(f.Redactions.CreateRedaction(f.owner, &communityv1.CreateRedactionRequest{Community: "acme", Text: text}))
	stacktest.Poll(t, func(c *assert.CollectT) {
		assert.Equal(c, []string{"community.redactions"}, stacktest.TablesWith(t, f.DB, "kestrel"))
	})
	assert.Equal(t, []string{"login"}, f.acme.Thread(topic).GetTopic().GetTags())
	assert.Equal(t, "See /c/acme/t/is-redacted-weak", f.acme.Thread(topic).GetPosts()[0].GetContent())
}

func TestAnErasedPersonLeavesEveryService(t *testing.T) {
	t.Parallel()
	f := newForum(t)
	person := f.Person("Kestrel")
	f.must(f.Members.PutMember(person.Ctx, &communityv1.PutMemberRequest{Community: "acme", UserId: person.ID}))
	f.must(f.Accounts.UpdateMe(person.Ctx, &communityv1.UpdateMeRequest{Name: new("Kestrel Hawk"), Handle: new("kestrel-hawk")}))
	agent := f.acme.PersonalAgent(person)
	f.must(f.Agents.UpdateAgent(person.Ctx, &communityv1.UpdateAgentRequest{Community: "acme", Id: agent.ID, Name: new("kestrel-laptop")}))
	topic := f.acme.Topic(person, "Pumps", "Why?")
	byAgent := f.acme.HoldTopic(agent, "Valves")
	f.must(f.Approvals.Approve(person.Ctx, &approvalsv1.ApproveRequest{Community: "acme", Id: byAgent}))
	f.acme.HoldTopic(agent, "Taps")
	f.must(f.Messages.CreateConversation(person.Ctx, &communityv1.CreateConversationRequest{
		Community: "acme", ParticipantIds: []string{f.acme.Owner.ID}, Content: "Yours, Kestrel",
	}))
	f.acme.Reply(person, topic, "By accident: "+f.WithKey(person, "api").Key)
	f.awaitDelivery("By accident")
	f.acme.AwaitIndex()
	require.Subset(t, stacktest.TablesWith(t, f.DB, "kestrel"), []string{
		"approvals.approvals", "community.audit_entries", "community.notices", "search.documents", "webhook.deliveries",
	})
	entries := f.Count("SELECT count(*) FROM community.audit_entries WHERE actor_id = $1", person.ID)

	_, err := f.Redactions.EraseUser(f.owner, &communityv1.EraseUserRequest{Id: f.acme.Owner.ID})
	assert.Contains(t, stacktest.RequireCode(t, apierr.Conflict, err).Message, "last owner")
	f.must(f.Redactions.EraseUser(person.Ctx, &communityv1.EraseUserRequest{Id: person.ID}))
	stacktest.Poll(t, func(c *assert.CollectT) {
		require.False(c, f.StreamHas("Kestrel"))
		assert.Empty(c, stacktest.TablesWith(t, f.DB, "kestrel"))
	})

	assert.Equal(t, "Former member", f.acme.Thread(topic).GetTopic().GetAuthor())
	assert.Equal(t, "Former member's agent (agent)", f.acme.Thread(byAgent).GetTopic().GetAuthor())
	assert.Greater(t, f.Count("SELECT count(*) FROM community.audit_entries WHERE actor_id = $1", person.ID), entries)
	assert.Zero(t, f.Count("SELECT count(*) FROM community.keys WHERE actor_id IN ($1, $2)", person.ID, agent.ID))
	_, err = f.Accounts.UpdateUser(f.Operator().Ctx, &communityv1.UpdateUserRequest{Id: person.ID, Deactivated: new(false)})
	stacktest.RequireCode(t, apierr.Conflict, err)
}

func TestErasingAnAccountEndsNoBan(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	person := w.acme.Member("member")
	w.must(w.Bans.PutBan(w.acme.Owner.Ctx, &communityv1.PutBanRequest{Community: "acme", UserId: person.ID}))
	w.must(w.Redactions.EraseUser(person.Ctx, &communityv1.EraseUserRequest{Id: person.ID}))
	w.must(w.Accounts.SignUp(t.Context(), &communityv1.SignUpRequest{Name: "Again", Email: person.Email, Password: stacktest.Password}))
	assert.Equal(t, 1, w.Count(
		"SELECT count(*) FROM community.bans b JOIN community.users u ON u.id = b.user_id WHERE u.email = $1", person.Email,
	))
}
