package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const pastedPassword = "Zk8q" + "P2vLw9"

func TestAPersonIsWarnedOfASecret(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.owner.open("/c/acme/ask").press("Post question", typed{"title": "Logins", "content": "password=" + pastedPassword}).
		says("Nothing is posted yet", pastedPassword+" (password)").
		send("Post question", nil).says("password=[redacted]").
		press("Post reply", typed{"content": "Made up: password=" + pastedPassword}).
		send("Post reply", typed{"secrets_choice": "keep"}).says(pastedPassword)

	w.owner.open("/c/acme/admin").follow("Redact").send("Find it", typed{"text": pastedPassword}).says("1 place has it", "Logins").
		send("for good", nil).says("Waiting for")
	w.owner.open("/c/acme/t/logins").omits(pastedPassword)
}

func TestAnApproverMasksASecret(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, err := w.Threads.CreateTopic(w.acme.TrustedAgent().Ctx, &communityv1.CreateTopicRequest{
		Community: "acme", Category: "general", Title: "Logins", Content: "password=" + pastedPassword,
	})
	id := stacktest.RequireCode(t, apierr.ApprovalRequired, err).Details["approval_id"]
	inbox := w.owner.open("/c/acme/approvals").says("password, on line 1 of the content")
	assert.Equal(t, pastedPassword, inbox.in("mark", pastedPassword).text())
	inbox.send("Approve ticked", typed{"selected": id}).says("decide it by itself").send("Mask and approve", nil).says("Published")
	w.owner.open("/c/acme/t/logins").says("password=[redacted]")

	_, err = w.Threads.CreateReply(w.acme.TrustedAgent().Ctx, &communityv1.CreateReplyRequest{
		Community: "acme", TopicId: id, Content: "password=" + pastedPassword,
	})
	w.owner.open("/c/acme/approvals/"+stacktest.RequireCode(t, apierr.ApprovalRequired, err).Details["approval_id"]).
		send("Mask and approve with edits", typed{"content": "Edited: password=" + pastedPassword}).says("Published")
	w.owner.open("/c/acme/t/logins").says("Edited: password=[redacted]")
}

func TestErasingOnesOwnAccount(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	member := w.acme.Member("member")
	w.acme.Topic(member, "Pumps", "Why?")
	w.signedIn(member).open("/account").press("Erase for good", typed{"confirm": "no"}).says(`must be "erase"`).
		send("Erase for good", typed{"confirm": "Erase"}).says("Your account is erased", "Sign in")
	w.anonymous().open("/c/acme/t/pumps").says("Former member")
}
