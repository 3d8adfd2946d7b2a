package erasure

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// Redaction replaces some text, or the names of some actors, in messages. Each of its methods takes nil too.
type Redaction struct {
	*accessv1.DescribeRedactionResponse
}

// Text makes the replacements in a text.
func (r Redaction) Text(text string) string {
	for i, old := range r.GetOlds() {
		text = strings.ReplaceAll(text, old, r.GetNews()[i])
	}
	return text
}

// InLowerCase returns the texts as a tag would have them.
func (r Redaction) InLowerCase() (texts []string) {
	for _, old := range r.GetOlds() {
		texts = append(texts, strings.ToLower(old))
	}
	return texts
}

// Name returns an actor's label, which was the given one.
func (r Redaction) Name(actorID, label string) string {
	return cmp.Or(r.GetLabels()[actorID], r.Text(label))
}

// ActorIDs lists the actors that are renamed.
func (r Redaction) ActorIDs() []string { return slices.Collect(maps.Keys(r.GetLabels())) }

func (r Redaction) fromTexts(texts ...*string) {
	for _, text := range texts {
		if text != nil {
			*text = r.Text(*text)
		}
	}
}

// NamedDetails are the details of an event or an audit entry that people word. The others are Hamlet's own record.
var NamedDetails = []string{"name", "former_name"}

// FromEvent redacts an event in place.
func (r Redaction) FromEvent(event *eventsv1.Event) {
	r.FromCause(event.GetCause())
	r.FromSubject(event.GetSubject())
	for name, value := range event.GetDetails() {
		if slices.Contains(NamedDetails, name) {
			event.Details[name] = r.Text(value)
		}
	}
	r.FromDraft(event.GetRelease().GetDraft())
	r.FromResult(event.GetSettlement().GetResult())
}

// FromCause renames whoever made and approved a request.
func (r Redaction) FromCause(cause *eventsv1.Cause) {
	for _, actor := range []*eventsv1.Actor{cause.GetActor(), cause.GetApprovedBy()} {
		if actor != nil {
			actor.Name = r.Name(actor.GetId(), actor.GetName())
		}
	}
}

// FromSubject also renames a subject that is a person.
func (r Redaction) FromSubject(subject *eventsv1.Subject) {
	if subject != nil {
		subject.Title = r.Name(subject.GetId(), subject.GetTitle())
		r.fromTexts(&subject.Url, &subject.Content)
	}
}

// FromDraft drops a tag that has the text, since no tag can have what replaces it.
func (r Redaction) FromDraft(draft *draftsv1.Draft) {
	if draft != nil {
		r.fromTexts(draft.Title, &draft.Content, draft.Solution)
		for name, value := range draft.GetArguments() {
			draft.Arguments[name] = r.Text(value)
		}
		draft.Tags = slices.DeleteFunc(draft.GetTags(), func(tag string) bool {
			return slices.ContainsFunc(r.InLowerCase(), func(old string) bool { return strings.Contains(tag, old) })
		})
	}
}

// FromResult redacts a write's result in place.
func (r Redaction) FromResult(result *draftsv1.Published) {
	if result == nil {
		return
	}
	r.fromTexts(result.Title, result.Url)
	if result.Slug != nil && !strings.Contains(result.GetUrl(), "/"+result.GetSlug()) { // A slug is replaced as part of a link.
		page, _, _ := strings.Cut(result.GetUrl(), "#")
		result.Slug = new(path.Base(page))
	}
}
