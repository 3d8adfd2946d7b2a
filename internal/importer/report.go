package importer

import (
	"fmt"
	"strings"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// How many skipped items a report names for one reason.
const mostLabels = 20

// Report is what became of a source's items.
type Report struct {
	// Counts are by noun.
	Counts map[string]Counts
	// Skips are in the order in which each first occurred.
	Skips []*Skip

	about Description
	skips map[cause]*Skip
}

// Counts divides the items of one noun by their outcome.
type Counts struct{ Imported, Updated, Removed, Unchanged, Skipped int }

// Skip is the items of one noun that were skipped for one reason.
type Skip struct {
	Noun, Reason string
	Count        int
	// Labels name the first of them.
	Labels []string
}

type cause struct{ noun, reason string }

func newReport(about Description) *Report {
	return &Report{Counts: map[string]Counts{}, about: about, skips: map[cause]*Skip{}}
}

func (r *Report) count(item Item, outcome *communityv1.RecordOutcome) {
	counts := r.Counts[item.Noun]
	switch outcome.GetStatus() {
	case "created":
		counts.Imported++
	case "updated":
		counts.Updated++
	case "removed":
		counts.Removed++
	case "unchanged":
		counts.Unchanged++
	default:
		counts.Skipped++
		r.explain(item, outcome.GetReason())
	}
	r.Counts[item.Noun] = counts
}

func (r *Report) explain(item Item, reason string) {
	skip := r.skips[cause{item.Noun, reason}]
	if skip == nil {
		skip = &Skip{Noun: item.Noun, Reason: reason}
		r.skips[cause{item.Noun, reason}], r.Skips = skip, append(r.Skips, skip)
	}
	if skip.Count++; skip.Count <= mostLabels {
		skip.Labels = append(skip.Labels, item.Label)
	}
}

// String is the report for a person to read.
func (r *Report) String() string {
	var text strings.Builder
	const row = "%-14s %10v %10v %10v %10v %10v\n"
	fmt.Fprintf(&text, row, "", "imported", "updated", "removed", "unchanged", "skipped")
	for _, noun := range r.about.Nouns {
		counts := r.Counts[noun]
		fmt.Fprintf(&text, row, noun, counts.Imported, counts.Updated, counts.Removed, counts.Unchanged, counts.Skipped)
	}
	for _, skip := range r.Skips {
		fmt.Fprintf(&text, "\nSkipped %d of the %s: %s\n  %s", skip.Count, skip.Noun, skip.Reason, strings.Join(skip.Labels, ", "))
		if more := skip.Count - len(skip.Labels); more > 0 {
			fmt.Fprintf(&text, " and %d more", more)
		}
		text.WriteByte('\n')
	}
	if r.about.Footnote != "" {
		fmt.Fprintf(&text, "\n%s\n", r.about.Footnote)
	}
	return text.String()
}
