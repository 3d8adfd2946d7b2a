package web_test

import (
	"net/http"
	"testing"
)

func TestGoingBackToARevision(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	topic := w.acme.Topic(w.acme.Owner, "Pump", "First line\nSecond line")
	w.acme.Article("Priming", "Fill it.")
	edited := w.owner.open("/c/acme/t/pump").follow("Edit").send("Save", typed{"title": "Valve", "content": "First line\n<b>Another</b>"})

	history := edited.follow("edited").says("Present text")
	history.in("ins", "<b>Another</b>")
	history.in("article", "Pump First line Second line").send("Go back to this text", nil).says("Second line").omits("Valve")
	w.signedIn(w.acme.Member("member")).get("/c/acme/t/pump/posts/" + topic + "/revisions").is(http.StatusForbidden)

	w.owner.open("/c/acme/kb/priming").follow("Edit").send("Publish", typed{"content": "Drain it."}).
		follow("Revisions").send("Go back to this text", nil).says("Fill it.").omits("Drain it.")
}

func TestClosingADuplicate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.Topic(w.acme.Owner, "Pump", "Why?")
	w.acme.Topic(w.acme.Owner, "Valve", "Why too?")
	w.owner.open("/c/acme/t/valve").press("Close as a duplicate", typed{"duplicate_of": "valve"}).says("must be another topic").
		send("Close as a duplicate", typed{"duplicate_of": w.URL + "/c/acme/t/pump"}).says("a duplicate of Pump").omits("Post reply").
		send("Reopen", nil).says("Post reply")
}
