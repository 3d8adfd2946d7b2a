package delivery

import (
	"encoding/json"
	"time"

	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// body is spelled out, so that a field added to Hamlet's own events is not published by accident.
type body struct {
	ID         string    `json:"id"`
	Type       string    `json:"type"`
	Timestamp  time.Time `json:"timestamp"`
	Community  string    `json:"community"`
	RequestID  string    `json:"request_id"`
	Actor      *actor    `json:"actor"`
	ApprovedBy *actor    `json:"approved_by,omitempty"`
	Data       data      `json:"data"`
}

type actor struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	Name string `json:"name"`
}

type data struct {
	ID      string            `json:"id"`
	Title   string            `json:"title"`
	URL     string            `json:"url"`
	Content string            `json:"content,omitempty"`
	TopicID string            `json:"topic_id,omitempty"`
	Details map[string]string `json:"details,omitempty"`
}

// Body is the JSON that a receiver gets for an event.
func Body(event *eventsv1.Event) ([]byte, error) {
	cause, subject := event.GetCause(), event.GetSubject()
	return json.Marshal(body{
		ID:         event.GetId(),
		Type:       event.GetType(),
		Timestamp:  event.GetTime().AsTime(),
		Community:  event.GetCommunity(),
		RequestID:  cause.GetRequestId(),
		Actor:      actorOf(cause.GetActor()),
		ApprovedBy: actorOf(cause.GetApprovedBy()),
		Data: data{
			ID: subject.GetId(), Title: subject.GetTitle(), URL: subject.GetUrl(),
			Content: subject.GetContent(), TopicID: subject.GetTopicId(), Details: event.GetDetails(),
		},
	})
}

func actorOf(a *eventsv1.Actor) *actor {
	if a == nil {
		return nil
	}
	return &actor{ID: a.GetId(), Kind: a.GetKind(), Name: a.GetName()}
}
