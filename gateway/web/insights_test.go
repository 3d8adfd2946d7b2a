package web_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func TestAnsweringAGap(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const question = "Where is the <b>wiki</b>?"
	ask := &searchv1.SuggestAnswerRequest{Community: "acme", Question: question}
	_, err := w.Search.SuggestAnswer(t.Context(), ask)
	require.NoError(t, err)
	w.anonymous().open("/c/acme/search?query=zeppelin")
	w.owner.open("/c/acme/ask?title=Half+a+quest")

	w.owner.open("/c/acme").follow("Insights").says("Questions, by week", question, "Asked once").omits("Half a quest").
		in("article", "zeppelin").send("Dismiss", nil).omits("zeppelin").
		press("Post the answer", nil).says("is required").
		send("Post the answer", typed{"solution": "On the intranet."}).says("There are no gaps")
	w.acme.AwaitIndex()
	found, err := w.Search.SuggestAnswer(t.Context(), ask)
	require.NoError(t, err)
	assert.True(t, found.GetShouldDeflect())
}

func TestTheInboxGroupsTopicsThatAskTheSame(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, title := range []string{"How do I enable the VPN?", "Where is the wiki?", "Enabling the VPN"} {
		w.acme.HoldTopic(w.acme.GatedAgent(), title)
	}
	inbox := w.owner.open("/c/acme/approvals").says("Also waiting, and asking the same")
	queue := inbox.in("ol", "asks the same").text()
	assert.Less(t, strings.Index(queue, "Enabling the VPN"), strings.Index(queue, "Where is the wiki?"))
	last := inbox.follow("Next").follow("Next").omits("Also waiting")
	last.in("h2", "Where is the wiki?")
}
