// Package links builds the absolute URLs that Hamlet hands out. They come from
// the configured public URL, and never from a request.
package links

import (
	"regexp"
	"strings"
)

// SignInCallback is the path to which a single sign-on provider sends people back.
const SignInCallback = "/sign-in/callback"

// Site is an installation's public URL.
type Site string

// Path is the URL of a path that starts with a slash.
func (s Site) Path(path string) string { return strings.TrimRight(string(s), "/") + path }

// Community is a community's front page.
func (s Site) Community(community string) string { return s.Path("/c/" + community) }

// MCP is a community's MCP server.
func (s Site) MCP(community string) string { return s.Community(community) + "/mcp" }

// OAuthMCP is the address of the same server that asks for OAuth.
func (s Site) OAuthMCP(community string) string { return s.MCP(community) + "/oauth" }

// Connect is the page on which a member connects and manages their own agents.
func (s Site) Connect(community string) string { return s.Community(community) + "/connect" }

// Topic is a thread's page.
func (s Site) Topic(community, topic string) string { return s.Community(community) + "/t/" + topic }

// Reply is a reply's place on its thread's page.
func (s Site) Reply(community, topic, postID string) string {
	return s.Topic(community, topic) + "#post-" + postID
}

// Conversation is the page of some direct messages.
func (s Site) Conversation(community, id string) string {
	return s.Community(community) + "/messages/" + id
}

// Article is an article's page.
func (s Site) Article(community, article string) string {
	return s.Community(community) + "/kb/" + article
}

// Flags is the moderators' queue of flags.
func (s Site) Flags(community string) string { return s.Community(community) + "/flags" }

// Approval is the page on which a held write is decided.
func (s Site) Approval(community, id string) string {
	return s.Community(community) + "/approvals/" + id
}

// ApprovalStatus is the REST resource from which a requester learns the decision.
func (s Site) ApprovalStatus(community, id string) string {
	return s.Path("/api/v1/communities/" + community + "/approvals/" + id)
}

// Profile is an author's page in a community.
func (s Site) Profile(community, id string) string { return s.Community(community) + "/u/" + id }

// Invite is the page on which an invitation is accepted.
func (s Site) Invite(token string) string { return s.Path("/invites/" + token) }

// PasswordReset is the page on which a reset link sets a password.
func (s Site) PasswordReset(token string) string { return s.Path("/reset-password/" + token) }

// Verification is the page on which a link verifies an address.
func (s Site) Verification(token string) string { return s.Path("/verify-email/" + token) }

// Unsubscribe is the page, and the target of one-click unsubscribing, that turns an account's mail off.
func (s Site) Unsubscribe(token string) string { return s.Path("/unsubscribe/" + token) }

// Keys is the page on which a person makes keys.
func (s Site) Keys() string { return s.Path("/keys") }

var slugInURL = regexp.MustCompile(`(/c/[^/]+/(?:t|kb)/)[^/#]+`)

// Attachments is the path under which a community's images are, each at its id.
func Attachments(community string) string {
	return "/api/v1/communities/" + community + "/attachments/"
}

// WithID is the URL of a topic, a reply or an article, with an id in place of the slug. Any other URL stays as it is.
func WithID(url, id string) string { return slugInURL.ReplaceAllString(url, "${1}"+id) }

var contentURL = regexp.MustCompile(`^(?:https?://[^/]+)?/c/([^/]+)/(t|kb)/([^/?#]+)`)

// TopicIn returns the slug or id in the URL of one of a community's topics. Any other text stays as it is.
func TopicIn(community, url string) string { return contentIn(community, "t", url) }

// ArticleIn is [TopicIn] for an article.
func ArticleIn(community, url string) string { return contentIn(community, "kb", url) }

func contentIn(community, section, url string) string {
	if match := contentURL.FindStringSubmatch(url); match != nil && match[1] == community && match[2] == section {
		return match[3]
	}
	return url
}
