// Package webhookv1 is the webhook service's API.
package webhookv1

// EventTypes are the events that an endpoint can choose from. Hamlet's other events are its own business.
var EventTypes = []string{
	"topic.created", "topic.updated", "topic.deleted",
	"reply.created", "reply.updated", "reply.deleted",
	"solution.marked", "solution.unmarked",
	"article.created", "article.updated", "article.deleted",
	"flag.created", "flag.resolved",
	"member.joined", "member.left", "member.banned",
	"approval.requested", "approval.applied", "approval.rejected", "approval.failed", "approval.expired",
}
