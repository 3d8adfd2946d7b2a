package web_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

// twice sends a form two times at once, and then again, and returns the three answers.
func (s screen) twice(button string, values typed) []screen {
	s.t.Helper()
	answers := make([]screen, 3)
	var sending sync.WaitGroup
	for i := range 2 {
		sending.Go(func() { answers[i] = s.press(button, values) })
	}
	sending.Wait()
	answers[2] = s.press(button, values)
	return answers
}

func TestAFormThatIsSentTwiceActsOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	member := w.acme.Member("member")
	thread := "/c/acme/t/" + w.acme.Topic(w.acme.Owner, "A question", "Its details.")
	invitation := w.owner.open("/c/acme/admin/invites").send("Create a link", nil).secret()
	approval := w.holdTopic(w.acme.GatedAgent(), "Held")
	for _, c := range []struct {
		page           screen
		button, action string
		values         typed
		says           string
	}{
		{w.owner.open(thread), "Post reply", "reply.created", typed{"content": "Still failing."}, "Your reply is posted."},
		{
			w.owner.open("/c/acme/u/" + member.ID + "/message"),
			"Send",
			"message.created",
			typed{"content": "Hello."},
			"Your message is sent.",
		},
		{w.owner.open("/keys"), "Create key", "key.created", nil, "hmlt_u_"},
		{w.owner.open("/c/acme/admin/agents"), "Create agent", "agent.created", typed{"name": "bot"}, "hmlt_live_"},
		{
			w.owner.open("/c/acme/admin/webhooks"),
			"Create webhook",
			"webhook.created",
			typed{"url": "http://127.0.0.1:1/", "events": "article.created"},
			"whsec_",
		},
		{w.owner.open(approval), "Approve", "approval.approved", nil, "Published: Held"},
		{w.owner.open(thread), "Delete the topic", "topic.deleted", nil, "The topic is deleted."},
		{
			w.anonymous().open(invitation), "Create account", "invite.accepted",
			typed{"name": "Newcomer", "email": "newcomer@example.com", "password": stacktest.Password},
			"Newcomer",
		},
		{
			w.owner.open("/account"), "Change password", "user.password_changed",
			typed{"current_password": stacktest.Password, "new_password": "another long phrase"},
			"Your password has changed",
		},
	} {
		entries := func() int { return w.Count("SELECT count(*) FROM community.audit_entries WHERE action = $1", c.action) }
		before := entries()
		answers := c.page.twice(c.button, c.values)
		last := answers[2].is(http.StatusOK).says(c.says)
		for _, answer := range answers[:2] {
			assert.Equal(t, last.url, answer.is(http.StatusOK).url, c.button)
			if last.redirect == nil {
				assert.Equal(t, last.secret(), answer.secret(), c.button)
			}
		}
		stacktest.Eventually(t, func(collect *assert.CollectT) { assert.Equal(collect, before+1, entries(), c.button) })
	}
	assert.Zero(t,
		w.Count("SELECT count(*) FROM community.submissions WHERE position('hmlt_' IN outcome) > 0 OR position('Held' IN outcome) > 0"))
}

func TestWhatCountsAsADuplicateSubmission(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	thread := w.owner.open("/c/acme/t/" + w.acme.Topic(w.acme.Owner, "A question", "Its details."))
	reply := typed{"content": "Still failing."}
	thread.send("Post reply", reply).send("Post reply", reply).says("2 replies")
	thread.send("Post reply", typed{"content": "Other words."}).says("3 replies")

	w.Exec("UPDATE community.submissions SET outcome = NULL, created_at = now() - interval '2 minutes'")
	thread.press("Post reply", reply).is(http.StatusConflict).says("cannot tell whether it went through", "3 replies").
		send("Post reply", nil).says("4 replies")

	keys := w.owner.open("/keys")
	key := keys.send("Create key", nil).secret()
	w.Exec("DELETE FROM community.keys WHERE kind = 'sign_in'")
	assert.NotContains(t, keys.press("Create key", nil).body, key, "a sign-in that has ended gets no secret")
}

func TestAFormThatChangesNothingIsNotStored(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	topic := w.acme.Topic(w.acme.Owner, "A question", "Its details.")
	reply := w.acme.Reply(w.acme.Owner, topic, "A reply.")
	before := w.Count("SELECT count(*) FROM community.submissions")
	w.owner.open("/c/acme/t/"+topic+"/posts/"+reply+"/edit").send("Save", nil)
	assert.Equal(t, before, w.Count("SELECT count(*) FROM community.submissions"))
}

func TestAFormWhoseOutcomeIsUnknownIsNotRepeated(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	keys := w.owner.open("/keys")
	w.Exec("ALTER TABLE community.keys ADD CONSTRAINT broken CHECK (false) NOT VALID")
	keys.press("Create key", nil).is(http.StatusInternalServerError).says("may not have gone through")
	w.Exec("ALTER TABLE community.keys DROP CONSTRAINT broken")
	keys.press("Create key", nil).is(http.StatusConflict).says("cannot tell whether").send("Create key", nil).says("hmlt_u_")
}
