package plaintext

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/util"
)

// Searchable returns markdown without its HTML comments and its backslash escapes. Unlike [Of], it keeps
// the addresses of links, and seldom has to parse, which would take longer than all the rest of indexing.
func Searchable(markdown string) string {
	if strings.Contains(markdown, commentStart) {
		markdown = withoutComments(markdown)
	}
	if strings.Contains(markdown, `\`) {
		markdown = unescape(markdown)
	}
	return markdown
}

func unescape(markdown string) string {
	text := make([]byte, 0, len(markdown))
	for i := 0; i < len(markdown); i++ {
		if markdown[i] == '\\' && i+1 < len(markdown) && util.IsPunct(markdown[i+1]) {
			i++
		}
		text = append(text, markdown[i])
	}
	return string(text)
}

var comment = regexp.MustCompile(`(?s)<!--(?:-?>|.*?(?:-->|$))`)

// withoutComments blanks HTML comments, except those in code, which a reader sees.
func withoutComments(markdown string) string {
	source := []byte(markdown)
	document, ok := markdownParser.Parse(source)
	if !ok {
		return markdown
	}
	blank := func(start, stop int) {
		for _, found := range comment.FindAllStringIndex(markdown[start:stop], -1) {
			copy(source[start+found[0]:], strings.Repeat(" ", found[1]-found[0]))
		}
	}
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.RawHTML:
			if lines := node.Value.Indices(); len(lines) > 0 {
				blank(lines[0].Start, lines[len(lines)-1].Stop)
			}
		case *ast.HTMLBlock:
			if lines := node.Value.Segments(); len(lines) > 0 {
				blank(lines[0].Start, lines[len(lines)-1].Stop)
			}
		}
		return ast.WalkContinue, nil
	})
	return string(source)
}
