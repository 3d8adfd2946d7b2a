// Package passage splits a document into the passages that are matched with a question separately.
package passage

import (
	"strings"

	"github.com/hamlet/hamlet/internal/text/outline"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/plaintext"
)

// maxPassages bounds the work for one article. Later sections match only through the whole article.
const maxPassages = 64

// A longer heading is really a paragraph followed by a horizontal rule.
const maxHeadingBytes = 300

// Passage is an opening post, a whole article, or a section of one.
type Passage struct {
	// A section's title is the article's title followed by the section's heading.
	Title string
	// Text is the markdown that is matched, and Shown has its subsections too.
	Text, Shown string
	// Heading and Anchor are set only for a section.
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
		if s.Own != "" && len(s.Heading) <= maxHeadingBytes && !strings.EqualFold(s.Heading, d.Title) && len(passages) < maxPassages {
			passages = append(passages, Passage{
				Title:   d.Title + ": " + s.Heading,
				Text:    s.Own,
				Shown:   s.Whole,
				Heading: s.Heading,
				Anchor:  s.Anchor,
			})
		}
	}
	return passages
}
