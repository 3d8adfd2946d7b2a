package web_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRatingAndReviewingAnswers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	reader := w.signedIn(w.acme.Member("member"))
	topic := w.acme.Topic(w.acme.Owner, "Pump", "Why?")
	w.acme.Reply(w.acme.Owner, topic, "Kick it.")
	w.acme.Reply(w.acme.Owner, topic, "Bleed it.")
	w.acme.Article("Priming", "Fill it.")
	w.owner.open("/c/acme/t/pump").omits("It helped")

	thread := reader.open("/c/acme/t/pump").omits("Still right").in("article", "Bleed it.").send("It helped", nil).says("helped 1")
	assert.Less(t, strings.Index(thread.text(), "Bleed it."), strings.Index(thread.text(), "Kick it."))
	thread.in("article", "Kick it.").send("Report as outdated", typed{"note": "It <b>breaks</b>."}).says("outdated: It <b>breaks</b>.")
	reader.open("/c/acme/kb/priming").send("Report as outdated", nil).says("Reported as outdated.").
		send("Withdraw", nil).omits("Reported as outdated")

	w.owner.open("/c/acme").follow("Review").says("It <b>breaks</b>.").send("Still right", nil).says("No answer is reported")
	w.anonymous().open("/c/acme/t/pump").says("confirmed").omits("Reported as outdated")
}
