package events

import (
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// NewID returns an id for an event or a row. Ids sort by when they were made, which keeps indexes compact.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }

// New returns an event whose actor and community come from the context's caller.
func New(ctx context.Context, eventType string, subject *eventsv1.Subject) *eventsv1.Event {
	caller := authz.CallerFrom(ctx)
	return &eventsv1.Event{
		Id:          NewID(),
		Type:        eventType,
		Time:        timestamppb.Now(),
		CommunityId: caller.CommunityID(),
		Community:   caller.CommunitySlug(),
		Cause:       CauseOf(ctx),
		Subject:     subject,
	}
}

// CauseOf describes the context's request.
func CauseOf(ctx context.Context) *eventsv1.Cause {
	caller := authz.CallerFrom(ctx)
	from := origin.From(ctx)
	cause := &eventsv1.Cause{KeyId: caller.GetKeyId(), Transport: string(from.Transport), RequestId: from.RequestID}
	if from.Transport == "" {
		cause.Transport = string(origin.System)
	}
	if !caller.IsAnonymous() {
		cause.Actor = &eventsv1.Actor{Id: caller.GetActorId(), Kind: "person", Name: caller.GetLabel()}
		if caller.IsAgent() {
			cause.Actor.Kind = "agent"
			cause.Actor.OwnerId = nullable.IfSet(caller.GetOwnerId())
		}
	}
	return cause
}
