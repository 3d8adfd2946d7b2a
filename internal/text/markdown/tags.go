package markdown

import (
	"bytes"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// harmlessTags are rendered if they have no attributes. Any other tag shows as text.
var harmlessTags = []string{
	"b", "br", "code", "del", "details", "em", "i", "ins", "kbd", "mark", "s", "strong", "sub", "summary", "sup", "u",
}

var (
	comment     = regexp.MustCompile(`(?s)<!--.*?-->`)
	harmlessTag = regexp.MustCompile(`(?i)</?(?:` + strings.Join(harmlessTags, "|") + `)(?: open)? ?/?>`)
	anyTag      = regexp.MustCompile(`<[A-Za-z/!?]`)
)

// isHarmless reports whether some HTML has only comments, harmless tags and text.
func isHarmless(raw string) bool {
	return !anyTag.MatchString(harmlessTag.ReplaceAllString(comment.ReplaceAllString(raw, " "), " "))
}

func writeHTMLBlock(w io.Writer, source []byte, block *ast.HTMLBlock) (err error) {
	if raw := block.Value.Str(source); isHarmless(raw) {
		_, err = io.WriteString(w, comment.ReplaceAllString(raw, " "))
	} else {
		_, err = fmt.Fprintf(w, "<p class=\"literal\">%s</p>\n", template.HTMLEscapeString(strings.TrimSpace(raw)))
	}
	return err
}

func writeRawHTML(w io.Writer, source []byte, tag *ast.RawHTML) error {
	raw := tag.Value.Value(source)
	if isHarmless(raw) {
		raw = comment.ReplaceAllString(raw, "")
	} else {
		raw = template.HTMLEscapeString(raw)
	}
	_, err := io.WriteString(w, raw)
	return err
}

// balanceTags closes what a writer left open, and drops stray end tags, so that neither can change the page around a text.
func balanceTags(rendered *bytes.Buffer) error {
	nodes, err := html.ParseFragment(rendered, &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div})
	if err != nil {
		return err
	}
	for _, node := range nodes {
		if err := html.Render(rendered, node); err != nil {
			return err
		}
	}
	return nil
}
