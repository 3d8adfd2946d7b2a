package markdown

import (
	"path"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"golang.org/x/text/unicode/norm"

	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/text/outline"
)

const minTitleLength, maxTitleLength = 3, 300

var headingParser = outline.NewParser()

// takeTitle chooses a page's title, and takes it out of the body if that opens with it.
func takeTitle(declared, body, file string) (title, rest string) {
	heading, rest := titleHeading(body)
	name := norm.NFC.String(path.Base(file))
	bareName := strings.TrimSuffix(name, path.Ext(name))
	if isIndex := routeOf(name) == "."; isIndex && path.Dir(file) != "." {
		bareName = norm.NFC.String(path.Base(path.Dir(file)))
	}
	for _, candidate := range []string{declared, heading, bareName, name} {
		title = strings.Join(strings.Fields(candidate), " ")
		if length := utf8.RuneCountInString(title); length >= minTitleLength && length <= maxTitleLength && !input.IsBlank(title) {
			break
		}
	}
	if strings.EqualFold(title, strings.Join(strings.Fields(heading), " ")) && !input.IsBlank(rest) {
		return title, trimBlankLines(rest)
	}
	return title, body
}

// titleHeading returns the heading that names a whole page, and the page without it. That is the first heading,
// if it is a top-level one or opens the page, and has no equal after it. A top-level one that opens the page may have.
func titleHeading(body string) (title, rest string) {
	source := []byte(body)
	document, ok := headingParser.Parse(source)
	if !ok {
		return "", ""
	}
	var first *ast.Heading
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		switch heading, ok := node.(*ast.Heading); {
		case !ok:
		case first == nil:
			first = heading
		case heading.Level <= first.Level && (first.Level > 1 || first.PreviousSibling() != nil):
			return "", ""
		}
	}
	if first == nil || first.Level > 1 && first.PreviousSibling() != nil {
		return "", ""
	}
	lineStart := func(node ast.Node) int { return strings.LastIndexByte(body[:node.Pos()], '\n') + 1 }
	if rest = body[:lineStart(first)]; first.NextSibling() != nil {
		rest += body[lineStart(first.NextSibling()):]
	}
	return outline.Text(first, source), rest
}
