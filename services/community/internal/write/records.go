package write

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// Details say how a thing changed. They never hold a secret, or what anyone wrote.
type Details map[string]string

type record struct {
	event              *eventsv1.Event
	audited, published bool
}

// Audit records a change in the audit log only. The action is `noun.verb`.
func (tx *Tx) Audit(ctx context.Context, action, targetID string, details Details) {
	tx.records = append(tx.records, record{event: tx.event(ctx, action, &eventsv1.Subject{Id: targetID}, details), audited: true})
}

// Announce records a change in the audit log, and publishes it as an event.
func (tx *Tx) Announce(ctx context.Context, eventType string, subject *eventsv1.Subject, details Details) {
	tx.records = append(tx.records, record{event: tx.event(ctx, eventType, subject, details), audited: true, published: true})
	tx.Publishes(subject.GetTitle(), subject.GetContent())
}

// Publishes names texts that others will be able to read. [Tx.Announce] does so for its subject.
func (tx *Tx) Publishes(texts ...string) { tx.texts = append(tx.texts, texts...) }

// Publish sends an event to other services without an audit entry.
func (tx *Tx) Publish(event *eventsv1.Event) {
	tx.records = append(tx.records, record{event: event, published: true})
}

func (tx *Tx) event(ctx context.Context, eventType string, subject *eventsv1.Subject, details Details) *eventsv1.Event {
	subject.Restricted = tx.Caller.IsRestricted(subject.GetCategory())
	event := events.New(ctx, eventType, subject)
	event.Details = details
	event.Cause.ApprovedBy = tx.Approver
	return event
}

func (tx *Tx) storeRecords(ctx context.Context) (announced bool, err error) {
	for _, r := range tx.records {
		if r.audited {
			if err := StoreAuditEntry(ctx, tx.Later, r.event); err != nil {
				return false, err
			}
		}
		if !r.published {
			continue
		}
		if tx.versionTaken {
			r.event.ContentVersion = tx.version
		}
		if err := events.Add(ctx, database.Queue{Pipeline: tx.Conn}, r.event); err != nil {
			return false, err
		}
		announced = true
	}
	return announced, nil
}

// StoreAuditEntry writes an event's entry in the audit log, under the event's id.
func StoreAuditEntry(ctx context.Context, q *db.Queries, event *eventsv1.Event) error {
	cause := event.GetCause()
	return q.InsertAuditEntry(ctx, db.InsertAuditEntryParams{
		ID:               event.GetId(),
		CommunityID:      nullable.IfSet(event.GetCommunityId()),
		Action:           event.GetType(),
		TargetID:         event.GetSubject().GetId(),
		Details:          event.GetDetails(),
		ActorID:          nullable.IfSet(cause.GetActor().GetId()),
		ActorKind:        cause.GetActor().GetKind(),
		ActorName:        cause.GetActor().GetName(),
		KeyID:            nullable.IfSet(cause.GetKeyId()),
		Transport:        cause.GetTransport(),
		RequestID:        cause.GetRequestId(),
		FollowsRequestID: nullable.IfSet(event.GetFollowsRequestId()),
		ApprovedByID:     nullable.IfSet(cause.GetApprovedBy().GetId()),
		ApprovedByName:   cause.GetApprovedBy().GetName(),
		CreatedAt:        event.GetTime().AsTime(),
	})
}
