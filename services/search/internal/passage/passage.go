// Package passage lists the parts of a document that a question is matched with, each by itself.
package passage

import (
	"strings"

	"github.com/hamlet/hamlet/internal/text/outline"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/plaintext"
)

// most bounds the work for one article. Later sections count only as part of the whole.
const most = 64

// A longer heading is a paragraph that has a rule under it.
const longestHeading = 300

// Passage is an opening post, a whole article, or a section of one.
type Passage struct {
	// A section's title is its article's and then its heading.
	Title string
	// Text is the markdown that is matched, and Shown has its subsections too.
	Text, Shown string
	// Heading and Anchor are a section's.
	Heading, Anchor string
}

// Of returns the whole document first, and then an article's sections.
func Of(d db.Document) []Passage {
	passages := []Passage{{Title: d.Title, Text: d.Content, Shown: d.Content}}
	if d.SourceType != "kb" {
		return passages
	}
	for _, s := range outline.Sections(d.Content) {
		s.Heading = plaintext.Of("# " + s.Heading)
		if s.Own != "" && len(s.Heading) <= longestHeading && !strings.EqualFold(s.Heading, d.Title) && len(passages) < most {
			passages = append(passages, Passage{Title: d.Title + ": " + s.Heading, Text: s.Own, Shown: s.Whole, Heading: s.Heading, Anchor: s.Anchor})
		}
	}
	return passages
}
