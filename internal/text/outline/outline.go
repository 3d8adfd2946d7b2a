// Package outline divides an article by its headings, and gives each the id that links to it use.
package outline

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/hamlet/hamlet/internal/text/mdparse"
)

// NewParser returns a parser that gives headings their ids.
func NewParser(extensions ...parser.Extension) mdparse.Parser {
	return mdparse.New(parser.WithExtensions(extensions...), parser.WithAutoHeadingID(), parser.WithIDGenerator(headingIDs{}))
}

var bare = NewParser()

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

// headingIDs generates the same ids as GitHub, so that links in imported docs keep working.
type headingIDs struct{}

func (headingIDs) Generate(heading []byte, _ ast.NodeKind) []byte {
	return bytes.Map(func(r rune) rune {
		switch {
		case r == ' ' || r == '-':
			return '-'
		case r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			return unicode.ToLower(r)
		default:
			return -1
		}
	}, bytes.TrimSpace(heading))
}
