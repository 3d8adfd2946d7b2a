package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (w world) must(_ proto.Message, err error) {
	w.t.Helper()
	require.NoError(w.t, err)
}

func TestAPageOffersOnlyWhatCanBeDone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.RestrictedCategory("staff")
	person := w.acme.Member("member")
	asker, topic := w.signedIn(person), w.acme.Topic(person, "A question", "One\r\ntwo.")
	address := "/c/acme/t/" + topic

	asker.open(address).says("Delete the topic").follow("Edit").send("Save", typed{"category": "support"}).says("Support").omits("edited").
		follow("Edit").send("Save", typed{"title": "Retitled"}).says("edited")
	w.acme.Reply(w.acme.Owner, topic, "An answer.")
	editor := asker.open(address).omits("Delete").follow("Edit")

	w.acme.Lock(topic)
	asker.open(address).omits("Edit")
	refused := editor.press("Save", typed{"content": "An hour of work."}).is(http.StatusLocked)
	refused.in("textarea", "An hour of work.")

	account := asker.open("/account")
	w.owner.open("/c/acme/u/"+person.ID+"/ban").send("Ban them", typed{"reason": "Adverts.", "until": "2099-01-02"}).says("by Owner")
	asker.open(address).says("banned from this community until 2 Jan 2099, 00:00 UTC", "Adverts.").omits("Join").omits("solution")
	asker.open("/c/acme").omits("Ask a question")
	asker.open("/account").omits("Save")
	account.press("Save", typed{"name": "Buy watches"}).is(http.StatusForbidden)

	admin := w.signedIn(w.acme.Member("admin"))
	admin.open("/c/acme/admin/members").in("tr", w.acme.Owner.Email).omits("Save").omits("Remove")
	admin.open("/c/acme/admin/invites").in("select", "admin").omits("owner")
	admin.open("/c/acme/u/"+w.acme.Owner.ID).in("main", "Flag").omits("Ban")

	w.owner.open("/c/acme/admin/audit").
		says("topic.updated Retitled moved to Supportmoved from General", "Retitled locked", "member.banned A member",
			"group.created staff")
	w.owner.open(address).send("Delete the topic", nil)
	w.owner.open("/c/acme/admin/audit").says("topic.created (deleted)").omits("Retitled")
}

func TestAnErrorIsWordedForPeopleAndShownOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	topic := w.acme.Topic(w.acme.Owner, "A question", "Its details.")
	parent := w.acme.Reply(w.acme.Owner, topic, "An answer.")
	ask, nested := w.owner.open("/c/acme/ask"), w.owner.open("/c/acme/t/"+topic).in("article", "An answer.").follow("Reply")

	assert.Equal(t, "Title must be at most 300 characters.", ask.press("Post question", typed{
		"title":   strings.Repeat("a", 301),
		"content": "Text.",
	}).alert())
	w.must(w.Communities.DeleteCategory(w.acme.Owner.Ctx, &communityv1.DeleteCategoryRequest{Community: "acme", Slug: "support"}))
	assert.Equal(t, "There is no such category here, or you may not see it.",
		ask.press("Post question", typed{"title": "A title", "category": "support", "content": "Text."}).alert())
	w.must(w.Threads.DeletePost(w.acme.Owner.Ctx, &communityv1.DeletePostRequest{Community: "acme", PostId: parent}))
	assert.Equal(t, "The post that this reply answers has been deleted.", nested.press("Post reply", typed{"content": "Text."}).alert())
	w.acme.Lock(topic)
	assert.Equal(t, "This topic is locked, and takes no replies.", nested.press("Post reply", typed{"content": "Text."}).alert())
	assert.Equal(t, "An id in this page's address is not valid.", w.owner.get("/c/acme/u/nobody").alert())
	assert.Equal(t, "Ends on must be in the future.",
		w.owner.open("/c/acme/u/"+w.acme.Member("member").ID+"/ban").press("Ban them", typed{"until": "2001-01-01"}).alert())
}

func TestFlagsShowWhatWasFlagged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	topic := w.acme.Topic(w.acme.Owner, "A question", "Buy now.\n\n[x]: /obey-me")
	flag := func(reason string) screen {
		return w.owner.open("/c/acme/t/"+topic).in("article", "Flag").follow("Flag").send("Send flag", typed{"reason": reason})
	}
	flag("spam").says("Thank you")
	flag("spam").says("in the same words already")
	flag("abuse").says("Flags 2")
	w.must(w.Threads.UpdatePost(w.acme.Owner.Ctx, &communityv1.UpdatePostRequest{Community: "acme", PostId: topic, Content: "Innocent."}))
	queue := flag("spam").says("Flags 3").follow("Flags")
	first := queue.in("article", "abuse").says("Buy now.", "edited since")
	first.in("mark", "obey-me")
	first.send("Resolve", nil).follow("resolved").says("What was flagged is not kept").omits("Innocent.")

	w.must(w.Threads.UpdateTopic(w.acme.Owner.Ctx, &communityv1.UpdateTopicRequest{
		Community: "acme",
		TopicId:   topic,
		Title:     new("Retitled"),
	}))
	flag("spam").says("Flags 3").follow("Flags").says("A question", "Retitled")
	flag("other")
	flag("wrong").says("Flags 5")
	w.owner.open("/c/acme/t/"+topic).in("article", "Flag").follow("Flag").press("Send flag", typed{"reason": "duplicate"}).
		says("You have 5 open flags on this")
}

func TestFlagsOfMuchHiddenTextStillShow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for i := range 18 {
		topic := w.acme.Topic(w.acme.Owner, fmt.Sprint("Topic ", i), strings.Repeat("a\u200b", 32_000))
		w.must(w.Flags.FlagContent(w.acme.Owner.Ctx, &communityv1.FlagContentRequest{Community: "acme", PostId: topic, Reason: "odd"}))
	}
	w.owner.open("/c/acme/flags").says("This has hidden text", "Next page")
}

func TestMembershipAndAccountChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	person, admin, operator := w.acme.Member("member"), w.acme.Member("admin"), w.signedIn(w.Operator())
	member := w.signedIn(person)

	conversation := w.owner.open("/c/acme/u/"+person.ID+"/message").send("Send", typed{"content": "Hello."})
	assert.Equal(t, conversation.url.Path, w.owner.open("/c/acme/u/"+person.ID+"/message").url.Path)
	member.open("/c/acme/u/"+person.ID).send("Leave, and give up", nil).says("You have left the community")
	refused := conversation.press("Send", typed{"content": "Anyone?"}).is(http.StatusConflict).says("The message was not sent")
	refused.in("textarea", "Anyone?")

	w.signedIn(admin).open("/c/acme/admin/invites").send("Create a link", nil).omits("does not work")
	found := w.owner.open("/c/acme/admin/members").send("Find", typed{"query": " " + strings.ToUpper(admin.Email)})
	found.send("Save", typed{"role": "member"}).in("table", admin.Email).omits(w.acme.Owner.Email)
	w.owner.open("/c/acme/admin/invites").says("does not work")
	w.signedIn(admin).open("/c/acme/members").send("Find", typed{"query": w.acme.Owner.Email}).says("No member matches")

	w.owner.get("/operator").is(http.StatusForbidden)
	accounts := operator.open("/").follow("Operator").send("Find", typed{"query": admin.Email}).send("Deactivate, and", nil).
		says("is deactivated")
	assert.False(t, w.accepts(admin.Key))
	w.owner.open("/c/acme/admin/members").in("tr", admin.Email).says("deactivated")
	accounts.send("Reactivate", nil).says("can sign in again").send("Let them manage", nil).says("is an operator now").
		follow("Audit log").says("user.updated A admin")

	w.acme.Update(&communityv1.UpdateCommunityRequest{AutoJoin: new(true)})
	w.owner.open("/c/acme/admin/members").in("tr", admin.Email).send("Remove them", nil).says("They can still post")

	w.owner.open("/keys").send("Create key", typed{"expires_at": "2099-01-02"}).omits("expired")
	w.Exec("UPDATE community.keys SET expires_at = now() WHERE kind = 'user' AND expires_at IS NOT NULL")
	w.owner.open("/keys").says("expired")
}

func TestOnlyThoseWhoMayStartACommunityAreOfferedIt(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_COMMUNITY_CREATION": "operators"})
	w := world{Hamlet: h, t: t}
	w.signedIn(h.Person("Regular")).open("/").omits("Start a community")
	w.signedIn(h.Operator()).open("/").says("Start a community")
}

func TestWebhookPageShowsRetryAfter(t *testing.T) {
	t.Parallel()
	w := newWorld(t, settings.Env{"HAMLET_WEBHOOK_RETRY_SCHEDULE": "1s"})
	receiver := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, _ *http.Request) {
		response.Header().Set("Retry-After", "3600")
		response.WriteHeader(http.StatusTooManyRequests)
	}))
	t.Cleanup(receiver.Close)
	created := w.owner.open("/c/acme/admin/webhooks").send("Create webhook", typed{"url": receiver.URL}).omits("Replay all")
	address := created.send("Pause", nil).send("Resume", nil).url.Path
	w.owner.request(http.MethodPost, address+"/replay", nil).says("nothing was queued").send("Send a test event", nil)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, w.owner.get(address).text(), "failed, and will be tried again")
	})
	w.owner.open(address).send("Send a test event", nil).says("waiting until", "2 waiting, 1 of them after failing").omits("due now").
		omits("active")
}
