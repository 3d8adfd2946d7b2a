package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// How many items a report names for one reason.
const maxLabels = 20

// Report summarises the outcomes of a source's items.
type Report struct {
	// Counts are by noun.
	Counts map[string]Counts
	// Notes are in the order in which each first occurred.
	Notes []*Note

	description      Description
	notes            map[Cause]*Note
	edited, isDryRun bool
	// omitted are the ids of the replies that were skipped because a post above them has been deleted.
	omitted map[string]bool
}

// Counts divides the items of one noun by their outcome.
type Counts struct{ Imported, Updated, Removed, Unchanged, Skipped int }

// Verdict is what a note says of its items.
type Verdict string

// Missing and Exposed make an import fail.
const (
	Missing     Verdict = "Missing"
	Exposed     Verdict = "Exposed"
	Skipped     Verdict = "Skipped"
	Kept        Verdict = "Kept"
	Removed     Verdict = "Removed"
	Unconverted Verdict = "Check"
	Secrets     Verdict = "Found secrets in"
)

// Cause is what the items of a note share.
type Cause struct {
	Verdict      Verdict
	Noun, Reason string
}

// Note groups the items that have the same cause.
type Note struct {
	Cause
	Count int
	// Labels name the first of them.
	Labels []string
}

func newReport(description Description) *Report {
	return &Report{Counts: map[string]Counts{}, description: description, notes: map[Cause]*Note{}, omitted: map[string]bool{}}
}

func (r *Report) count(item Item, outcome *communityv1.RecordOutcome) {
	if item.RemovalReason != "" && outcome.GetStatus() == "unchanged" {
		return
	}
	if outcome.GetExposed() {
		item.Label += " (id " + outcome.GetExposedId() + ")"
	}
	for _, secret := range outcome.GetSecrets()[:min(1, len(outcome.GetSecrets()))] {
		located := item
		located.Label += fmt.Sprintf(" (%s, on line %d of its %s)", secret.GetKind(), secret.GetLine(), secret.GetField())
		r.addNote(located, Secrets, "they are imported as they are, so revoke each secret, and have an admin redact it")
	}
	for _, warning := range item.Warnings {
		if len(warning.Places) > 0 {
			located := item
			located.Label += fmt.Sprintf(" (%.100q)", strings.Join(warning.Places, "; "))
			r.addNote(located, Unconverted, warning.Reason)
		}
	}
	counts := r.Counts[item.Noun]
	switch outcome.GetStatus() {
	case "created":
		counts.Imported++
	case "updated":
		counts.Updated++
	case "removed":
		counts.Removed++
		r.addNote(item, Removed, item.RemovalReason)
	case "unchanged":
		counts.Unchanged++
		r.addNote(item, Kept, outcome.GetReason())
	default:
		counts.Skipped++
		r.addNote(item, r.verdictOf(item, outcome), outcome.GetReason())
	}
	r.Counts[item.Noun] = counts
	r.edited = r.edited || outcome.GetEdited()
}

// verdictOf classifies a skipped item. The server cannot tell that a reply's parent was itself skipped on purpose.
func (r *Report) verdictOf(item Item, outcome *communityv1.RecordOutcome) Verdict {
	reply := item.Record.GetReply()
	switch {
	case outcome.GetExposed():
		return Exposed
	case outcome.GetEdited():
		return Kept
	case outcome.GetMissing() && !item.Optional && !r.omitted[cmp.Or(reply.GetParentId(), reply.GetTopicId())]:
		return Missing
	case reply != nil && (outcome.GetMissing() || outcome.GetDeleted()):
		r.omitted[item.Record.GetId()] = true
	}
	return Skipped
}

func (r *Report) addNote(item Item, verdict Verdict, reason string) {
	if reason == "" {
		return
	}
	cause := Cause{verdict, item.Noun, reason}
	note := r.notes[cause]
	if note == nil {
		note = &Note{Cause: cause}
		r.notes[cause] = note
		r.Notes = append(r.Notes, note)
	}
	note.Count++
	if note.Count <= maxLabels {
		note.Labels = append(note.Labels, item.Label)
	}
}

// failure is nil unless content that should have come is missing, or content that should have gone is still published.
func (r *Report) failure() error {
	return errors.Join(
		r.summarise(Missing, "the import is incomplete, with %d of its items missing"),
		r.summarise(Exposed, "the import leaves %d of its items published that should not be"))
}

// summarise is nil if no item has the verdict. The format takes their number.
func (r *Report) summarise(verdict Verdict, format string) error {
	var first *Note
	var count int
	for _, note := range r.Notes {
		if note.Verdict == verdict {
			first = cmp.Or(first, note)
			count += note.Count
		}
	}
	if first == nil {
		return nil
	}
	return fmt.Errorf("%s. The first is among the %s, %s: %s", fmt.Sprintf(format, count), first.Noun, first.Labels[0], first.Reason)
}

// String is the report for a person to read.
func (r *Report) String() string {
	var text strings.Builder
	const row = "%-14s %10v %10v %10v %10v %10v\n"
	fmt.Fprintf(&text, row, "", "imported", "updated", "removed", "unchanged", "skipped")
	for _, noun := range r.description.Nouns {
		counts := r.Counts[noun]
		fmt.Fprintf(&text, row, noun, counts.Imported, counts.Updated, counts.Removed, counts.Unchanged, counts.Skipped)
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&text, "\n%s %d of the %s: %s\n", note.Verdict, note.Count, note.Noun, note.Reason)
		fmt.Fprintf(&text, "  %s", strings.Join(note.Labels, ", "))
		if more := note.Count - len(note.Labels); more > 0 {
			fmt.Fprintf(&text, " and %d more", more)
		}
		text.WriteByte('\n')
	}
	if r.edited {
		text.WriteString("\nTo give up the edits that were made in Hamlet, import again with --overwrite.\n")
	}
	if r.description.Footnote != "" {
		fmt.Fprintf(&text, "\n%s\n", r.description.Footnote)
	}
	if r.isDryRun {
		text.WriteString("\nThis was a dry run, and nothing has changed.\n")
	}
	return text.String()
}
