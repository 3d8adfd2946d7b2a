package delivery

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/hamlet/hamlet/internal/api/eventtype"
)

// slackMessage has only `text`, which other chat servers' Slack-compatible webhooks take too.
type slackMessage struct {
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
}

// Any other event is worded from its name, as in "Topic deleted".
var slackHeadings = map[string]string{
	eventtype.TopicCreated:      "New question",
	eventtype.ReplyCreated:      "New reply",
	eventtype.SolutionMarked:    "Solved",
	eventtype.FlagCreated:       "New flag",
	eventtype.ApprovalRequested: "Waiting for approval",
}

func slackMessageOf(b *body) slackMessage {
	named := strings.ToUpper(b.Type[:1]) + strings.ReplaceAll(b.Type[1:], ".", " ")
	text := fmt.Sprintf("*%s* in %s", cmp.Or(slackHeadings[b.Type], named), b.Community)
	if b.Actor != nil {
		text += ", by " + slackText(b.Actor.Name)
	}
	if b.Data.URL != "" {
		text += fmt.Sprintf("\n<%s|%s>", b.Data.URL, slackText(cmp.Or(b.Data.Title, "Open it")))
	}
	return slackMessage{Text: text}
}

var (
	slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	atName       = regexp.MustCompile(`@(\w)`)
)

// slackText keeps users' text from making a link or a mention. Slack's need angle brackets, and other servers' only an @,
// after which this puts a zero-width space.
func slackText(text string) string {
	return atName.ReplaceAllString(slackEscapes.Replace(text), "@\u200b$1")
}
