package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/smtptest"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

// bell is what a screen reader says of the header's link to the notifications.
func (s screen) bell() string {
	for _, link := range elements(s.root, "a") {
		if attribute(link, "class") == "bell" {
			return attribute(link, "aria-label")
		}
	}
	return ""
}

func TestNotificationPages(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	member := w.acme.Member("member")
	asker := w.signedIn(member)
	asker.open("/notifications").says("Nothing yet", "@a-member")
	asker.open("/c/acme?category=general").send("Watch this category", nil).says("You are watching it", "Stop watching this category")

	w.acme.Reply(w.acme.Owner, w.acme.Topic(member, "My pump", "Why?"), "Air.")
	w.acme.Topic(w.acme.Owner, "Another pump", "Why?")
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, "Notifications, 2 unread", asker.open("/c/acme").bell()) })
	asker.open("/c/acme").follow("My questions").says("My pump", "news").omits("Another pump")

	thread := asker.open("/notifications").says("Owner replied", "Owner asked").follow("My pump")
	assert.Equal(t, "Notifications, 1 unread", thread.bell())
	thread.send("Stop watching this topic", nil).says("Air.", "Watch this topic")
	asker.open("/c/acme?mine=true").omits("news")
	assert.Equal(t, "Notifications", asker.open("/notifications").send("Mark all as read", nil).bell())
	w.anonymous().open("/c/acme/t/my-pump").omits("Watch this")
}

func TestMailedLinksActOnlyWhenConfirmed(t *testing.T) {
	t.Parallel()
	server := smtptest.Start(t)
	w := newWorld(t, settings.Env{"HAMLET_SMTP_URL": server.URL, "HAMLET_MAIL_FROM": smtptest.From})
	address := w.acme.Owner.Email

	w.owner.open("/account").says("until you confirm").send("Mail me a link", nil)
	confirmation := w.anonymous().open(server.Await(address, 1).Link())
	w.owner.open("/account").says("until you confirm")
	confirmation.send("Confirm it", nil).says("The address is confirmed")
	w.owner.open("/account").omits("until you confirm").send("Set", typed{"mail": "immediate"})

	w.acme.Topic(w.acme.Member("member"), "Pump", "Why, @owner?")
	unsubscribe := w.anonymous().open(strings.Trim(server.Await(address, 2).Header.Get("List-Unsubscribe"), "<>"))
	assert.Equal(t, "immediate", valueOf(w.owner.open("/account").control("mail")))
	unsubscribe.send("Unsubscribe", nil).says("no more notifications")
	assert.Equal(t, "off", valueOf(w.owner.open("/account").control("mail")))

	w.anonymous().open("/sign-in").follow("Forgot your password?").send("Mail me a link", typed{"email": address}).says("on its way")
	link := server.Await(address, 3).Link()
	w.owner.open(link).send("Set the password", typed{"new_password": "a new password"}).says("Your password is changed")
	w.anonymous().open(link).press("Set the password", typed{"new_password": "another password"}).
		is(http.StatusNotFound).says("has been used", "Ask for a new link")
}

func TestWithoutMailThePagesSayWhomToAsk(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.anonymous().open("/reset-password").says("Ask its operator").omits("Mail me a link")
	w.owner.open("/account").says("This site sends no mail")

	person := w.Person("Operator")
	w.Exec("UPDATE community.users SET operator = true WHERE id = $1", person.ID)
	operator := w.signedIn(person)
	operator.open("/operator/mail").says("No mail is sent")
	link := operator.open("/operator").in("tr", w.acme.Owner.Email).send("Make a link", nil).secret()
	w.anonymous().open(link).send("Set the password", typed{"new_password": "a new password"})
	assert.False(t, w.accepts(w.acme.Owner.Key))
}
