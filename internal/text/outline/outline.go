// Package outline divides an article by its headings, and gives each the id that links to it use.
package outline

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
)

var bare = NewParser(extension.NewStrikethroughParser(), extension.NewFootnoteParser())

// Section is a heading and the markdown under it.
type Section struct {
	Heading, Anchor string
	// Own ends at the next heading, and Whole at the next that is not a subheading. Neither has the heading itself.
	Own, Whole string
}

// Sections returns an article's sections in order.
func Sections(markdown string) []Section {
	source := []byte(markdown)
	document, ok := bare.Parse(source)
	if !ok {
		return nil
	}
	type span struct{ level, start, bodyStart int }
	var spans []span
	var sections []Section
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		heading, ok := node.(*ast.Heading)
		if !ok || len(heading.Source()) == 0 {
			continue
		}
		first, last := heading.Source()[0], heading.Source()[len(heading.Source())-1]
		start := bytes.LastIndexByte(source[:first.Start], '\n') + 1
		bodyStart := lineEnd(source, max(last.Start, last.Stop-1))
		if underlined := !bytes.Contains(source[start:first.Start], []byte("#")); underlined {
			bodyStart = lineEnd(source, bodyStart)
		}
		id, _ := heading.Attribute("id")
		spans = append(spans, span{heading.Level, start, bodyStart})
		sections = append(sections, Section{Heading: strings.TrimSpace(markdown[first.Start:last.Stop]), Anchor: id.Value(source)})
	}
	for i, s := range spans {
		ownEnd, wholeEnd := len(source), len(source)
		for _, next := range spans[i+1:] {
			ownEnd = min(ownEnd, next.start)
			if next.level <= s.level {
				wholeEnd = next.start
				break
			}
		}
		sections[i].Own = strings.TrimSpace(markdown[s.bodyStart:ownEnd])
		sections[i].Whole = strings.TrimSpace(markdown[s.bodyStart:wholeEnd])
	}
	return sections
}

// lineEnd returns where the line after the one with this offset starts.
func lineEnd(source []byte, at int) int {
	_, rest, _ := bytes.Cut(source[at:], []byte("\n"))
	return len(source) - len(rest)
}
