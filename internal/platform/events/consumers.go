package events

import (
	"strings"
	"sync"

	"github.com/hamlet/hamlet/internal/api/eventtype"
)

// Consumer is a named subscription to event types. An outbox keeps an event until each consumer of its type has handled it.
type Consumer struct {
	Name string
	// Types may end in a wildcard: "approval.*".
	Types []string
}

// The consumers. Their names are stored in outboxes and in NATS.
var (
	CommunityApply  = Consumer{"community-apply", []string{eventtype.WriteReleased}}
	CommunityAudit  = Consumer{"community-audit", []string{"approval.*", "webhook.*"}}
	CommunityErase  = Consumer{"community-erase", erasures}
	CommunityNotify = Consumer{"community-notify", []string{
		eventtype.TopicCreated, eventtype.TopicUpdated, eventtype.ReplyCreated, eventtype.ReplyUpdated, eventtype.SolutionMarked,
		eventtype.FlagCreated, eventtype.FlagResolved, eventtype.ApprovalRequested,
		eventtype.ApprovalApplied, eventtype.ApprovalRejected, eventtype.ApprovalFailed, eventtype.ApprovalExpired,
	}}
	ApprovalsSettle = Consumer{"approvals-settle", []string{eventtype.WriteSettled}}
	ApprovalsExpire = Consumer{"approvals-expire", []string{eventtype.RequesterRemoved}}
	ApprovalsErase  = Consumer{"approvals-erase", erasures}
	SearchRedact    = Consumer{"search-redact", []string{eventtype.TextRedacted}}
	WebhookEnqueue  = Consumer{"webhook-enqueue", eventtype.Public}
	WebhookErase    = Consumer{"webhook-erase", erasures}

	consumers = []Consumer{
		CommunityApply, CommunityAudit, CommunityErase, CommunityNotify,
		ApprovalsSettle, ApprovalsExpire, ApprovalsErase, SearchRedact, WebhookEnqueue, WebhookErase,
	}
	erasures = []string{eventtype.ContentErased, eventtype.CommunityDeleted, eventtype.TextRedacted}
)

// subscriptions pairs each consumer's name with each of its types, as a pattern for SQL's LIKE.
var subscriptions = sync.OnceValues(func() (names, patterns []string) {
	for _, consumer := range consumers {
		for _, eventType := range consumer.Types {
			names = append(names, consumer.Name)
			patterns = append(patterns, strings.ReplaceAll(eventType, "*", "%"))
		}
	}
	return names, patterns
})
