package delivery

import (
	"encoding/json"
	"time"

	"github.com/hamlet/hamlet/internal/api/erasure"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// body lists its fields explicitly, so that a field added to Hamlet's internal events is not published by accident.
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
	ID         string            `json:"id"`
	Title      string            `json:"title"`
	URL        string            `json:"url"`
	Content    string            `json:"content,omitempty"`
	TopicID    string            `json:"topic_id,omitempty"`
	PostID     string            `json:"post_id,omitempty"`
	Category   string            `json:"category,omitempty"`
	Restricted bool              `json:"restricted,omitempty"`
	Erased     bool              `json:"erased,omitempty"`
	Details    map[string]string `json:"details,omitempty"`
}

// Body is the JSON that is stored for an event. [Format] makes of it what a receiver gets.
func Body(event *eventsv1.Event) ([]byte, error) { return json.Marshal(bodyOf(event)) }

func bodyOf(event *eventsv1.Event) *body {
	cause, subject := event.GetCause(), event.GetSubject()
	return &body{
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
			PostID: subject.GetPostId(), Category: subject.GetCategory(), Restricted: subject.GetRestricted(), Erased: subject.GetErased(),
		},
	}
}

func (b *body) subject() *eventsv1.Subject {
	d := b.Data
	return &eventsv1.Subject{Id: d.ID, Title: d.Title, Url: d.URL, Content: d.Content, TopicId: d.TopicID, PostId: d.PostID}
}

// erase reports whether it changed the body.
func (b *body) erase(set erasure.Set) (changed bool) {
	subject := b.subject()
	if !set.FromSubject(b.Type, subject) {
		return false
	}
	b.Data.Title = subject.GetTitle()
	b.Data.URL = subject.GetUrl()
	b.Data.Content = subject.GetContent()
	b.Data.Erased = true
	return true
}

func actorOf(a *eventsv1.Actor) *actor {
	if a == nil {
		return nil
	}
	return &actor{ID: a.GetId(), Kind: a.GetKind(), Name: a.GetName()}
}
