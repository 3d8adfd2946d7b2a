package mdparse

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
)

// These checks catch Markdown whose cost is quadratic in its length. No ordinary text comes near their limits.

// hasOversizedTables reports whether filling short rows out to their tables' widths would make more cells than the text has bytes.
func hasOversizedTables(source []byte) bool {
	var columns, cells int
	for line := range bytes.Lines(source) {
		switch {
		case len(bytes.Trim(line, " \t\r\n")) == 0:
			columns = 0
		case len(bytes.Trim(line, " \t\r\n>|:-")) == 0:
			columns = max(columns, bytes.Count(line, []byte("|")))
		}
		cells += columns
	}
	return cells > len(source)
}

// hasOversizedLinks reports whether many references to long link definitions would dwarf the text.
func hasOversizedLinks(document ast.Node, source []byte) bool {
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

// hasManyEscapedBackticks reports whether many runs of backticks start with an escaped one.
// The parser searches the whole paragraph for the end of each.
func hasManyEscapedBackticks(source []byte) bool {
	const limit = 200
	return bytes.Count(source, []byte("\\``")) > limit
}
