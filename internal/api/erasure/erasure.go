// Package erasure removes quotes of deleted content from messages. Ids are kept, so that the history stays traceable.
package erasure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hamlet/hamlet/internal/api/links"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// Title stands in for a title that has been erased, since clients count on there being one.
const Title = "[erased]"

// Set is an [eventsv1.Erasure], ready for lookups.
type Set struct {
	*eventsv1.Erasure

	content, approvals map[string]bool
}

// Of returns the set of what an erasure names.
func Of(erasure *eventsv1.Erasure) Set {
	return Set{Erasure: erasure, content: setOf(erasure.GetContentIds()), approvals: setOf(erasure.GetApprovalIds())}
}

func setOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

// Deleted reports whether the set has this topic, reply or article.
func (s Set) Deleted(id string) bool { return s.content[id] }

// IDs lists all that the set names.
func (s Set) IDs() []string { return slices.Concat(s.GetContentIds(), s.GetApprovalIds()) }

// QuotedBy lists the ids whose erasure could change a subject. It is never nil, which would be stored as null.
func QuotedBy(subject *eventsv1.Subject) []string {
	ids := []string{}
	for _, id := range []string{subject.GetId(), subject.GetTopicId(), subject.GetPostId()} {
		if id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// FromEvent erases from an event, and reports whether that changed it.
func (s Set) FromEvent(event *eventsv1.Event) (changed bool) {
	id := event.GetSubject().GetId()
	switch step := event.GetStep().(type) {
	case *eventsv1.Event_Release:
		draft := step.Release.GetDraft()
		return (s.content[id] || s.content[draft.GetPostId()] || s.approvals[id]) && FromDraft(draft)
	case *eventsv1.Event_Settlement:
		return s.content[id] && FromResult(step.Settlement.GetResult())
	default:
		return s.FromSubject(event.GetType(), event.GetSubject())
	}
}

// FromSubject erases from an event's subject, and reports whether that changed it.
func (s Set) FromSubject(eventType string, subject *eventsv1.Subject) (changed bool) {
	draftErased := strings.HasPrefix(eventType, "approval.") && s.approvals[subject.GetId()]
	gone := func(id string) bool { return s.content[id] || draftErased && id == subject.GetId() }
	// The title and the URL are the thread's, and stay when only a reply goes.
	if thread := cmp.Or(subject.GetTopicId(), subject.GetId()); gone(thread) && subject.GetTitle() != Title {
		subject.Title = Title
		subject.Url = links.WithID(subject.GetUrl(), thread)
		changed = true
	}
	if (gone(subject.GetId()) || gone(subject.GetPostId())) && subject.GetContent() != "" {
		subject.Content = ""
		changed = true
	}
	if changed {
		subject.Erased = true
	}
	return changed
}

// FromDraft erases all the text of a draft, which may be nil, and reports whether it had any.
func FromDraft(draft *draftsv1.Draft) (changed bool) {
	hasTitle := draft.GetTitle() != "" && draft.GetTitle() != Title
	if !hasTitle && draft.GetContent() == "" && len(draft.GetArguments()) == 0 {
		return false
	}
	draft.Content = ""
	draft.Solution = nil
	draft.Tags = nil
	draft.Arguments = nil
	if draft.Title != nil {
		draft.Title = new(Title)
	}
	return true
}

// FromResult erases the title and the slug from a write's result, which may be nil, and reports whether it had them.
func FromResult(result *draftsv1.Published) (changed bool) {
	url := links.WithID(result.GetUrl(), result.GetTopicId())
	if url == result.GetUrl() {
		return false
	}
	result.Url = &url
	if result.Title != nil {
		result.Title = new(Title)
		result.Slug = result.TopicId
	}
	return true
}
