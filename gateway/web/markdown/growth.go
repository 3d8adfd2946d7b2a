package markdown

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

// Two things in Markdown grow with the square of their source. No text that is written in earnest comes near these bounds.

// padsTables reports whether filling short rows out to their tables' widths would make more cells than the text has bytes.
func padsTables(text string) bool {
	var columns, cells int
	for line := range strings.Lines(text) {
		switch {
		case strings.Trim(line, " \t\r\n") == "":
			columns = 0
		case strings.Trim(line, " \t\r\n>|:-") == "":
			columns = max(columns, strings.Count(line, "|"))
		}
		cells += columns
	}
	return cells > len(text)
}

// repeatsLinks reports whether many references to long link definitions would dwarf the text.
func repeatsLinks(document ast.Node, source []byte) bool {
	left := 4*len(source) + 16<<10
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, ok := node.(*ast.Link); ok && entering {
			left -= len(link.Destination.Value(source)) + len(link.Title.Value(source))
		}
		if image, ok := node.(*ast.Image); ok && entering {
			left -= len(image.Destination.Value(source))
		}
		if left < 0 {
			return ast.WalkStop, nil
		}
		return ast.WalkContinue, nil
	})
	return left < 0
}
