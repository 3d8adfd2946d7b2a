package web_test

import (
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDecidingOneAtATime(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	agent, moderator := w.acme.GatedAgent(), w.signedIn(w.acme.Member("moderator"))
	first, second, third := w.holdTopic(agent, "First"), w.holdTopic(agent, "Second"), w.holdTopic(agent, "Third")

	inbox := moderator.open("/c/acme").says("Approvals 3").follow("Approvals")
	asItIs := inbox
	asItIs.root = elements(inbox.in("article", "First").root, "form")[0]
	next := asItIs.send("Approve", nil).says("Published: First", "Approvals 2")
	assert.Equal(t, second, next.url.Path)
	next = next.send("Approve with edits", typed{"title": "Second, retitled", "content": "As the moderator put it."})
	assert.Equal(t, third, next.url.Path)
	next.send("Reject it", typed{"reason": "Asked before."}).says("Rejected: Third", "Nothing is waiting")

	moderator.open(first).follow("See the post").says("As the agent wrote it.", "helper agent", "approved by A moderator").
		omits("edited and")
	moderator.open(second).follow("See the post").says("Second, retitled", "As the moderator put it.", "edited and approved by A moderator")
	moderator.open(third).says("rejected", "Asked before.")
	inbox.press("Reject it", typed{"reason": "Too late."}).is(http.StatusConflict)
	w.anonymous().open("/c/acme").says("First", "Second").omits("Third")
}

func TestDecidingSeveralAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	agent := w.acme.GatedAgent()
	var ids []string
	for _, title := range []string{"Good one", "Good two", "Bad one", "Bad two", "Left alone"} {
		ids = append(ids, path.Base(w.holdTopic(agent, title)))
	}
	inbox := w.owner.open("/c/acme/approvals")
	inbox.press("Approve ticked", nil).is(http.StatusBadRequest).says("Tick the writes")
	inbox.send("Approve ticked", typed{"selected": ids[0]}).says("1 published.")
	inbox.send("Approve ticked", typed{"selected": ids[1]}).says("Approvals 3")

	// The selection is kept after an error.
	refused := inbox.press("Reject ticked", typed{"selected": strings.Join(ids[2:4], " ")}).is(http.StatusBadRequest)
	refused.send("Reject ticked", typed{"reason": "Off topic."}).says("2 rejected.", "Approvals 1").follow("rejected").
		says("Bad one", "Bad two", "Off topic.")
	w.anonymous().open("/c/acme").says("Good one", "Good two").omits("Bad").omits("Left alone")
	last := path.Base(w.holdTopic(agent, "Latecomer"))
	w.owner.open("/c/acme/approvals").send("Approve ticked", typed{"selected": ids[4] + " " + last}).
		says("2 published.", "Nothing is waiting")
	inbox.send("Approve ticked", typed{"selected": ids[2]}).says("1 not done", "“Bad one”: Owner has decided this already.")
}

func TestFlagsAndBans(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	author := w.acme.Member("member")
	address := "/c/acme/t/" + w.acme.Topic(author, "Cheap watches", "Buy now.")
	moderator := w.signedIn(w.acme.Member("moderator"))

	w.owner.open(address).in("article", "Buy now.").follow("Flag").send("Send flag", typed{"reason": "spam", "details": "An advert."}).
		says("Cheap watches")
	w.owner.open("/c/acme/u/"+author.ID).in("main", "Flag").follow("Flag").send("Send flag", typed{"reason": "abuse"})
	flags := moderator.open("/c/acme/flags").says("Flags 2", "An advert.")
	flags.in("article", "An advert.").send("Resolve", typed{"note": "Warned them."}).says("Flags 1").follow("resolved").says("Warned them.")

	bans := moderator.open("/c/acme/u/"+author.ID).follow("Ban").send("Ban them", typed{"reason": "Adverts.", "until": "2099-01-02"}).
		says("Adverts.", "2 Jan 2099")
	w.signedIn(author).open(address).omits("Post reply")
	bans.send("Lift", nil).says("Nobody is banned")
}
