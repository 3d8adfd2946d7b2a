// Package plaintext turns markdown into the text that a reader of it sees.
package plaintext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	tableast "github.com/yuin/goldmark/v2/extension/ast"

	"github.com/hamlet/hamlet/internal/text/outline"
)

var markdownParser = outline.NewParser(
	extension.NewTableParser(), extension.NewStrikethroughParser(), extension.NewTaskListItemParser(), extension.NewFootnoteParser())

// Of returns the text without its markup, link addresses and HTML comments. Code is kept as it is.
// Each block, list item and table row starts a line, and a row's cells are separated by " · ".
func Of(markdown string) string {
	if text, ok := withoutParsing(markdown); ok {
		return text
	}
	source := []byte(markdown)
	document, ok := markdownParser.Parse(source)
	if !ok {
		return strings.TrimSpace(markdown)
	}
	w := writer{source: source}
	w.Grow(len(source))
	_ = ast.Walk(document, w.visit) // visit never fails
	return strings.TrimSpace(w.String())
}

// withoutParsing is the fast path for a text that has no markup, like most replies.
func withoutParsing(markdown string) (text string, ok bool) {
	if strings.ContainsAny(markdown, "\\`*_~[<&|\r") {
		return "", false
	}
	var lines []string
	for line := range strings.SplitSeq(markdown, "\n") {
		if line == "" {
			continue
		}
		// Headings, lists, quotes and indented code all start with something else.
		if first, _ := utf8.DecodeRuneInString(line); !unicode.IsLetter(first) {
			return "", false
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, "\n"), true
}

type writer struct {
	strings.Builder
	source []byte
}

func (w *writer) visit(node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	switch node := node.(type) {
	case *ast.Text:
		w.WriteString(node.Value.Value(w.source))
		if node.SoftLineBreak() || node.HardLineBreak() {
			w.WriteByte('\n')
		}
	case *ast.CodeSpan:
		w.WriteString(node.Value.Value(w.source))
	case *ast.AutoLink:
		w.WriteString(node.Label.Value(w.source))
	case *ast.RawHTML:
		w.writeHTML(node.Value.Value(w.source))
	case *ast.CodeBlock:
		w.separate("\n")
		w.Write(node.Value.Bytes(w.source))
	case *ast.HTMLBlock:
		w.separate("\n")
		w.writeHTML(node.Value.Str(w.source))
	case *tableast.TableCell:
		if node.HasChildren() {
			w.separate(" · ")
		}
	case ast.BlockNode:
		w.separate("\n")
	}
	return ast.WalkContinue, nil
}

// separate writes nothing at the start of a line.
func (w *writer) separate(separator string) {
	if w.Len() > 0 && !strings.HasSuffix(w.String(), "\n") {
		w.WriteString(separator)
	}
}
