// Package mentions finds the handles that a post names.
package mentions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"

	"github.com/hamlet/hamlet/internal/text/mdparse"
)

// Max is how many people one post can mention.
const Max = 20

var (
	parser = mdparse.New()
	// What precedes the @ rules out addresses and URLs, and a slash after the name rules out a package such as @types/node.
	mention = regexp.MustCompile(`(?:^|[^\pL\pN@/:=.+%-])@([a-zA-Z0-9]+(?:[-._][a-zA-Z0-9]+)*)(/\w|\pL)?`)
)

// In returns the first [Max] different handles in the markdown, in lower case. Code and quotations mention nobody.
func In(markdown string) (handles []string) {
	if !strings.Contains(markdown, "@") {
		return nil
	}
	for _, match := range mention.FindAllStringSubmatch(prose([]byte(markdown)), -1) {
		handle := strings.ToLower(match[1])
		if match[2] == "" && len(handles) < Max && !slices.Contains(handles, handle) {
			handles = append(handles, handle)
		}
	}
	return handles
}

func prose(source []byte) string {
	document, ok := parser.Parse(source)
	if !ok {
		return ""
	}
	var text strings.Builder
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.Blockquote:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			if entering {
				text.WriteString(node.Value.Value(source))
			} else if node.SoftLineBreak() || node.HardLineBreak() {
				text.WriteByte(' ')
			}
		default:
			text.WriteByte(' ')
		}
		return ast.WalkContinue, nil
	})
	return text.String()
}
