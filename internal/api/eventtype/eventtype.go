// Package eventtype names the events that Hamlet publishes. A name is `noun.verb`, and never changes.
package eventtype

// These are the events that webhooks can get.
var (
	TopicCreated = public("topic.created", topicText)
	TopicUpdated = public("topic.updated", topicText)
	TopicDeleted = public("topic.deleted", erasedText)

	ReplyCreated     = public("reply.created", replyText)
	ReplyUpdated     = public("reply.updated", replyText)
	SolutionMarked   = public("solution.marked", replyText)
	SolutionUnmarked = public("solution.unmarked", replyText)
	ReplyDeleted     = public("reply.deleted", "The thread's title")

	ArticleCreated = public("article.created", articleText)
	ArticleUpdated = public("article.updated", articleText)
	ArticleDeleted = public("article.deleted", erasedText)

	FlagCreated  = public("flag.created", "The reason, and the reporter's details")
	FlagResolved = public("flag.resolved", "The reason, and the moderator's note")

	MemberJoined = public("member.joined", "The person's name")
	MemberLeft   = public("member.left", "The person's name")
	MemberBanned = public("member.banned", "The person's name, and the reason")

	ApprovalRequested = public("approval.requested", draftText)
	ApprovalApplied   = public("approval.applied", draftText)
	ApprovalRejected  = public("approval.rejected", draftText)
	ApprovalFailed    = public("approval.failed", draftText)
	ApprovalExpired   = public("approval.expired", draftText)
)

// WebhookTest goes only to the endpoint whose admin asks for it.
const WebhookTest = "webhook.test"

// These stay within Hamlet.
const (
	AgentUpdated     = "agent.updated"
	ApprovalApproved = "approval.approved"
	AuthorClaimed    = "author.claimed"
	ContentImported  = "content.imported"

	// WriteReleased has community apply an approved write, and WriteSettled reports the outcome. Neither is audited.
	WriteReleased = "write.released"
	WriteSettled  = "write.settled"
	// RequesterRemoved has approvals expire the held writes of its subject. With no community id, it applies to all communities.
	RequesterRemoved = "requester.removed"
	// ContentErased has every service erase its copies of some text.
	ContentErased = "content.erased"
	// TextRedacted has every service make a pass of the redaction that is its subject. It does not have the text.
	TextRedacted = "text.redacted"
	// CommunityDeleted has no community id, so that the erasure it triggers does not delete it. The subject's id is the community's.
	CommunityDeleted = "community.deleted"
)

const (
	topicText   = "The title and the opening post"
	replyText   = "The thread's title and the reply"
	articleText = "The article's title and content"
	draftText   = "The thread's title and the draft"
	erasedText  = `The title "[erased]"`
)

var (
	// Public lists the events that webhooks can get.
	Public []string
	// Text says, for each of those, what a delivery has as its title and content.
	Text = map[string]string{}
)

func public(name, text string) string {
	Public = append(Public, name)
	Text[name] = text
	return name
}
