package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestAThreadFromAskingToDeleting(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.RestrictedCategory("staff")
	asker := w.signedIn(w.Person("Asker"))

	const content = "\nFirst line.\n\n    indented & <b>raw</b>"
	ask := asker.open("/c/acme").follow("Ask a question").send("Join", nil).says("You are a member now")
	thread := ask.send("Post question", typed{"title": "Why does it stall?", "category": "general", "content": content}).
		says("indented & <b>raw</b>")
	address := thread.url.Path
	edit := thread.follow("Edit")
	assert.Contains(t, valueOf(edit.control("content")), strings.TrimSpace(content))
	edit.send("Save", typed{"title": "Why does the build stall?", "content": "Reworded."}).
		says("Why does the build stall?", "Reworded.", "edited")

	answered := w.owner.open(address).send("Post reply", typed{"content": "Clear the kestrel cache."}).says("1 reply")
	assert.Equal(t, attribute(answered.in("article", "kestrel").root, "id"), answered.url.Fragment)
	answered.in("article", "kestrel").follow("Edit").send("Save", typed{"content": "Clear the kestrel cache first."}).says("cache first.")
	nested := asker.open(address).in("article", "kestrel").follow("Reply").says("Replying to Owner").
		send("Post reply", typed{"content": "Thank you."})
	assert.Contains(t, attribute(nested.in("article", "Thank you.").root, "class"), "indent-1")

	solved := nested.in("article", "kestrel").send("Mark as solution", nil)
	solved.in("section", "Accepted solution").says("kestrel")
	w.acme.AwaitIndex()
	search := w.anonymous().open("/c/acme/search")
	search.send("Search", typed{"query": "kestrel", "type": "post", "category": "general", "since": "2020-01-01", "solved": "true"}).
		says("1 result").follow("Why does the build stall?")
	search.send("Search", typed{"query": "kestrel", "type": "kb"}).says("the filters leave them all out")
	solved.send("Not the solution", nil).omits("Accepted solution")
	nested.in("article", "Thank you.").send("Delete this reply", nil).omits("Thank you.")

	w.owner.open(address).send("Lock", nil).says("takes no more replies").send("Unlock", nil).omits("takes no more replies")
	moved := w.owner.open(address).in("article", "Reworded.").follow("Edit").send("Save", typed{"category": "staff"})
	asker.get(address).is(http.StatusNotFound)
	moved.send("Delete the topic", nil).says("The topic is deleted", "Nobody has asked anything")
}

func TestPreviewPublishesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	topic, member := w.acme.Topic(w.acme.Owner, "A question", "Its details."), w.acme.Member("member")
	thread, approval := "/c/acme/t/"+topic, w.holdTopic(w.acme.GatedAgent(), "Held")
	conversation := w.owner.open("/c/acme/u/"+member.ID+"/message").send("Send", typed{"content": "Hello."}).url.Path
	for _, address := range []string{
		"/c/acme/ask",
		"/c/acme/new-article",
		thread,
		thread + "/posts/" + topic + "/edit",
		"/c/acme/u/" + member.ID + "/message",
		conversation,
		approval,
	} {
		previewed := w.owner.open(address).send("Preview", typed{"content": "Some **bold** words."})
		previewed.in("section", "Preview").in("strong", "bold")
		assert.Equal(t, "Some **bold** words.", valueOf(previewed.control("content")), address)
		w.owner.open(address).omits("bold")
	}
	w.owner.open(approval).in("button", "Approve with edits")

	w.acme.Solve(w.acme.Reply(w.acme.Owner, w.acme.Topic(w.acme.Owner, "How do I rotate a key?", "It is old."),
		"Rotate the key in three steps."))
	w.acme.AwaitIndex()
	w.owner.open("/c/acme/ask").send("Preview", typed{"title": "rotate a key"}).in("aside", "How do I rotate a key?")
}

func TestRefusedFormKeepsWhatWasTypedAndNamesTheField(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	topic, member := w.acme.Topic(w.acme.Owner, "A question", "Its details."), w.acme.Member("member")
	approval, long := w.holdTopic(w.acme.GatedAgent(), "Held"), strings.Repeat("long ", 300)
	for _, c := range []struct {
		address, button, wrong string
		values                 typed
	}{
		{"/c/acme/ask", "Post question", "title", typed{"title": long, "content": "Two\n\nparagraphs & a </textarea>."}},
		{"/c/acme/t/" + topic, "Post reply", "content", typed{"content": "  "}},
		{"/c/acme/t/" + topic + "/posts/" + topic + "/edit", "Save", "title", typed{"title": long, "content": "Reworded."}},
		{"/c/acme/t/" + topic + "/posts/" + topic + "/edit", "Save", "content", typed{"title": "Retitled", "content": "  "}},
		{"/c/acme/new-article", "Publish", "title", typed{"title": long, "category": "general", "content": "A guide."}},
		{approval, "Approve with edits", "title", typed{"title": long, "content": "Reworded."}},
		{approval, "Reject it", "reason", typed{"reason": "  "}},
		{"/c/acme/u/" + member.ID + "/ban", "Ban them", "until", typed{"reason": "Spam.", "until": "2001-01-01"}},
		{"/c/acme/admin", "Save", "name", typed{"name": long, "visibility": "private"}},
		{"/c/acme/admin", "Delete for good", "confirm", typed{"confirm": "other"}},
		{"/c/acme/admin/categories", "Create category", "slug", typed{"name": "Help", "slug": "not/a slug"}},
		{"/c/acme/admin/groups", "Create group", "slug", typed{"name": "Staff", "slug": "not/a slug"}},
		{"/c/acme/admin/agents", "Create agent", "name", typed{"name": long, "role": "moderator"}},
		{"/c/acme/admin/webhooks", "Create webhook", "url", typed{"url": "not a URL", "description": "Chat"}},
		{"/", "Create community", "slug", typed{"name": "Other", "slug": "not/a slug", "visibility": "private"}},
		{"/keys", "Create key", "expires_at", typed{"name": "Laptop", "expires_at": "soon"}},
	} {
		form := w.owner.open(c.address).press(c.button, c.values).is(http.StatusBadRequest).in("form", c.button)
		for name, value := range c.values {
			assert.Equal(t, value, valueOf(form.control(name)), "%s: %s", c.button, name)
			assert.Equal(t, name == c.wrong, hasAttribute(form.control(name), "aria-invalid"), "%s: %s", c.button, name)
		}
	}
	assert.Equal(t, "A question", w.acme.Thread(topic).GetTopic().GetTitle(), "a refused edit changes nothing")

	refused := w.anonymous().open("/sign-up").
		press("Create account", typed{"name": "Newcomer", "email": "newcomer@example.com", "password": "tiny"}).is(http.StatusBadRequest)
	assert.Equal(t, "newcomer@example.com", valueOf(refused.control("email")))
	assert.True(t, hasAttribute(refused.control("password"), "aria-invalid"))
	assert.Empty(t, valueOf(refused.control("password")))
}

func TestAReplyOutlivesItsSignInAndItsTopic(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	address := "/c/acme/t/" + w.acme.Topic(w.acme.Owner, "A question", "Its details.")
	member := w.signedIn(w.acme.Member("member"))
	thread, reply := member.open(address), typed{"content": "An hour of work."}

	member.open("/").send("Sign out", nil)
	thread.press("Post reply", reply).is(http.StatusUnauthorized).in("textarea", "An hour of work.")

	thread = w.owner.open(address)
	thread.send("Delete the topic", nil)
	thread.press("Post reply", reply).is(http.StatusNotFound).in("textarea", "An hour of work.")
}

func TestArticles(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	article := w.owner.open("/c/acme/kb").follow("Write an article").
		send("Publish", typed{"title": "Setting up", "category": "general", "content": "Step one."})
	w.anonymous().open("/c/acme/kb").follow("Setting up").says("Step one.", "General")
	edited := article.follow("Edit").send("Publish", typed{"title": "Getting started", "category": "", "content": "Step two."})
	edited.says("Getting started", "Step two.").omits("General")
	edited.send("Delete this article", nil).says("There are no articles yet")
}

func TestMessages(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	member := w.signedIn(w.acme.Member("member"))
	member.open("/c/acme/messages").follow("New message").in("li", "Owner").follow("Message").send("Send", typed{"content": "May I ask?"})

	conversation := w.owner.open("/c/acme/messages").follow("A member").says("May I ask?").send("Send", typed{"content": "Go ahead."})
	member.open(conversation.url.Path).says("Go ahead.").in("article", "Go ahead.").follow("Flag").
		send("Send flag", typed{"reason": "abuse"}).says("A moderator will take a look", "May I ask?")
	w.owner.open("/c/acme/flags").says("Go ahead.").omits("May I ask?")
	conversation.send("Delete it for everyone", nil).omits("Go ahead.").send("Leave for good", nil).says("You have no messages")
}

func TestAccountAndKeys(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	v := w.anonymous()
	home := v.open("/sign-in").follow("Create an account").
		send("Create account", typed{"name": "Newcomer", "email": "newcomer@example.com", "password": stacktest.Password})
	home.follow("Your account").send("Save", typed{"name": "Regular"}).says("Regular").
		send("Change password", typed{"current_password": stacktest.Password, "new_password": "another long phrase"}).
		says("Your password has changed")
	w.anonymous().open("/sign-in").send("Sign in", typed{"email": "newcomer@example.com", "password": "another long phrase"}).
		says("Regular")

	key := home.follow("Your keys").send("Create key", typed{"name": "Laptop", "scopes": "api", "expires_at": "2099-01-02"}).
		says("2 Jan 2099").secret()
	require.True(t, w.accepts(key))
	v.open("/keys").omits(key).send("Revoke", nil).says("You have no keys yet")
	assert.False(t, w.accepts(key))

	home.send("Create community", typed{"name": "Our team", "slug": "team", "description": "Just us.", "visibility": "private"}).
		says("Our team", "Just us.")
	w.anonymous().get("/c/team").is(http.StatusNotFound)
}
