package community_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/smtptest"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// mailTown is a town with a mail server.
type mailTown struct {
	town
	smtp *smtptest.Server
}

func newMailTown(t *testing.T) mailTown {
	t.Helper()
	server := smtptest.Start(t)
	return mailTown{newTown(t, settings.Env{"HAMLET_SMTP_URL": server.URL, "HAMLET_MAIL_FROM": smtptest.From}), server}
}

// subscriber is a member with a verified address, who watches the general category.
func (w mailTown) subscriber(role, choice string) stacktest.Actor {
	person := w.acme.Member(role)
	w.Exec("UPDATE community.users SET email_verified = true WHERE id = $1", person.ID)
	w.must(w.Accounts.UpdateMe(person.Ctx, &communityv1.UpdateMeRequest{Mail: &choice}))
	w.watch(person, "categories", "general")
	return person
}

// pass moves the notifications' times forward, and returns once all mail that is then due has been dealt with.
func (w mailTown) pass(elapsed time.Duration) {
	w.t.Helper()
	w.settle()
	w.Exec("UPDATE community.notifications SET mail_at = mail_at - $1::interval, mailed_at = mailed_at - $1::interval", elapsed)
	stacktest.Eventually(w.t, func(c *assert.CollectT) {
		assert.Zero(c, w.Count("SELECT (SELECT count(*) FROM community.notifications WHERE mail_at <= now()) + count(*) FROM community.mails"))
	})
}

func TestMailFollowsEachPersonsChoice(t *testing.T) {
	t.Parallel()
	w := newMailTown(t)
	eager, patient, deaf := w.subscriber("member", "immediate"), w.subscriber("member", "daily"), w.subscriber("member", "off")
	unverified, reader := w.subscriber("member", "immediate"), w.subscriber("member", "daily")
	w.Exec("UPDATE community.users SET email_verified = false WHERE id = $1", unverified.ID)
	w.acme.RestrictedCategory("staff")

	const hostile = `=?utf-8?q?=0D=0ABcc:_x@example.com?= <b>Pümp</b>`
	w.acme.Topic(w.acme.Owner, hostile, "Why?")
	first := w.smtp.Await(eager.Email, 1)
	assert.Equal(t, []string{eager.Email}, first.Recipients)
	assert.Equal(t, "[acme] Owner asked: = ?"+hostile[2:], first.Subject)
	assert.Empty(t, first.Header.Get("Bcc"))
	assert.Contains(t, first.Text, hostile)
	assert.Contains(t, first.HTML, "&lt;b&gt;Pümp&lt;/b&gt;")
	assert.Equal(t, w.inbox(eager).GetNotifications()[0].GetUrl(), first.Link())

	assert.Equal(t, "List-Unsubscribe=One-Click", first.Header.Get("List-Unsubscribe-Post"))
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	click, err := http.NewRequestWithContext(t.Context(), http.MethodPost,
		strings.Trim(first.Header.Get("List-Unsubscribe"), "<>"), strings.NewReader("List-Unsubscribe=One-Click"))
	require.NoError(t, err)
	click.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := client.Do(click)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, http.StatusOK, response.StatusCode)

	w.acme.Topic(w.acme.Owner, "Valve", "Why?")
	hidden, deleted := w.acme.Topic(w.acme.Owner, "Hidden", "Why?"), w.acme.Topic(w.acme.Owner, "Deleted", "Why?")
	w.settle()
	w.must(w.Threads.UpdateTopic(w.acme.Owner.Ctx, &communityv1.UpdateTopicRequest{Community: "acme", TopicId: hidden, Category: new("staff")}))
	w.must(w.Threads.DeleteTopic(w.acme.Owner.Ctx, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: deleted}))
	w.must(w.Notifications.MarkNotificationsRead(reader.Ctx, &communityv1.MarkNotificationsReadRequest{All: true}))
	assert.Zero(t, w.Count(`SELECT count(*) FROM community.notifications
		WHERE user_id = $1 AND (mail_at AT TIME ZONE 'UTC')::time <> '07:00'`, patient.ID))
	w.pass(24 * time.Hour)

	digest := w.smtp.Await(patient.Email, 1)
	assert.Equal(t, "2 new notifications on Hamlet", digest.Subject)
	assert.Contains(t, digest.Text, "Valve")
	assert.NotRegexp(t, "Hidden|Deleted", digest.Text+digest.HTML)
	for want, people := range [][]stacktest.Actor{{deaf, unverified, reader}, {eager, patient}} {
		for _, person := range people {
			assert.Len(t, w.smtp.To(person.Email), want)
		}
	}
}

func TestABurstOfHeldWritesIsOneMail(t *testing.T) {
	t.Parallel()
	w := newMailTown(t)
	moderator := w.subscriber("moderator", "immediate")
	agent := w.acme.PersonalAgent(moderator)
	const mostThatMayWait = 200
	for i := range mostThatMayWait {
		w.acme.HoldTopic(agent, fmt.Sprint("Pump ", i))
		if i == 0 { // The burst outlasts the first mail.
			w.smtp.Await(moderator.Email, 1)
		}
	}
	w.pass(time.Minute)
	assert.Len(t, w.smtp.To(moderator.Email), 1)
	assert.EqualValues(t, mostThatMayWait, w.inbox(moderator).GetUnreadCount())

	w.Exec("DELETE FROM approvals.approvals") // This makes room for more.
	w.acme.HoldTopic(w.acme.PersonalAgent(moderator), "Another agent's")
	w.pass(time.Hour)
	assert.Contains(t, w.smtp.Await(moderator.Email, 2).Subject, "Another agent's")
	w.acme.HoldTopic(agent, "Later")
	w.pass(time.Minute)
	assert.Contains(t, w.smtp.Await(moderator.Email, 3).Subject, "Later")
}

func TestAFailingMailServerLosesNothing(t *testing.T) {
	t.Parallel()
	w := newMailTown(t)
	operator := w.Operator()
	gone, waiting := w.subscriber("member", "immediate"), w.subscriber("member", "immediate")
	awaitQueue := func(count int, problem string) {
		stacktest.Eventually(t, func(c *assert.CollectT) {
			queue, err := w.Mail.GetMailQueue(operator.Ctx, &communityv1.GetMailQueueRequest{})
			require.NoError(c, err)
			require.Len(c, queue.GetMails(), count)
			assert.Contains(c, queue.GetMails()[0].GetLastError(), problem)
		})
	}

	hanging, answer := make(chan struct{}, 2), make(chan struct{})
	w.smtp.OnRecipient(func(string) error {
		select {
		case hanging <- struct{}{}:
		default:
		}
		<-answer
		return smtptest.Refusal(554, "relay access denied")
	})
	w.acme.Topic(w.acme.Owner, "Pump", "Why?")
	<-hanging
	w.acme.Topic(w.acme.Owner, "Valve", "Why?")
	w.must(w.Accounts.RequestPasswordReset(t.Context(), &communityv1.RequestPasswordResetRequest{Email: w.acme.Owner.Email}))
	assert.Len(t, w.unread(waiting), 2)
	close(answer)
	awaitQueue(3, "relay access denied")
	assert.Zero(t, w.Count("SELECT count(*) FROM community.mails WHERE bounced"), "this is no fault of an address")

	w.smtp.OnRecipient(func(address string) error {
		if address == gone.Email {
			return smtptest.Refusal(550, "no such mailbox")
		}
		return nil
	})
	awaitQueue(1, "no such mailbox")
	assert.Equal(t, "2 new notifications on Hamlet", w.smtp.Await(waiting.Email, 1).Subject)
	w.must(w.Accounts.CompletePasswordReset(t.Context(), &communityv1.CompletePasswordResetRequest{
		Token: w.smtp.Await(w.acme.Owner.Email, 1).Token(), NewPassword: "a new password",
	}))
}
