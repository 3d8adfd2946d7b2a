//go:build chaos

package chaos_test

import (
	"regexp"
	"strconv"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/smtptest"
	"github.com/hamlet/hamlet/test/harness"
)

const watcherAddress = "watcher@example.com"

// newWatcher is a member who watches the clients' category, and gets mail at once.
func (s site) newWatcher() harness.Client {
	const password = "only for this test"
	id := s.Operator.OK("POST /users", object{"name": "Watcher", "email": watcherAddress, "password": password}).Get("id").Str
	s.Operator.OK("PATCH /users/"+id, object{"email": watcherAddress})
	watcher := s.Operator.As(s.Operator.OK("POST /sign-in", object{"email": watcherAddress, "password": password}).Get("token").Str)
	watcher.OK("PUT "+community+"/members/"+id, nil)
	watcher.OK("PUT "+community+"/watches/categories/general", nil)
	watcher.OK("PATCH /me", object{"mail": "immediate"})
	return watcher
}

var topicLink = regexp.MustCompile(`http\S+/t/\S+`)

// checkNotifications wants one for each topic, and each of them mailed. A mail may come twice if its sender was killed.
func (s site) checkNotifications(watcher harness.Client, server *smtptest.Server) {
	want := map[string]int{}
	for _, topic := range listAll(s.Operator, community+"/topics", "topics") {
		want[topic.Get("url").Str] = 1
	}
	require.NotEmpty(s.t, want)
	s.awaitNoProblems(func() []string {
		got := map[string]int{}
		for _, notification := range listAll(watcher, "/notifications", "notifications") {
			got[notification.Get("url").Str]++
		}
		return differences(want, got)
	})

	var listed int
	assert.Eventually(s.t, func() bool {
		listed = 0
		for _, mail := range server.To(watcherAddress) {
			listed += len(topicLink.FindAllString(mail.Text, -1)) + unlisted(mail)
		}
		return listed >= len(want)
	}, recoveryTimeout, time.Second, "some notifications are never mailed")
	s.t.Logf("%d topics were notified once each, and mailed %d times in all", len(want), listed)
}

var andMore = regexp.MustCompile(`And (\d+) more`)

// unlisted is how many notifications a long mail only counts.
func unlisted(mail smtptest.Mail) (count int) {
	if match := andMore.FindStringSubmatch(mail.Text); match != nil {
		count, _ = strconv.Atoi(match[1])
	}
	return count
}
