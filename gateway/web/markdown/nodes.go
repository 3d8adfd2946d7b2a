package markdown

import (
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/chroma/v2"
	chromahtml "github.com/alecthomas/chroma/v2/formatters/html"
	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/alecthomas/chroma/v2/styles"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
)

// Lexers backtrack, so a block is highlighted only up to this size, and a text only for this long.
const (
	mostHighlightedBytes = 16 << 10
	highlightPatience    = 250 * time.Millisecond
)

// The page's style sheet has the colours.
var highlighter = chromahtml.New(chromahtml.WithClasses(true), chromahtml.PreventSurroundingPre(true))

// leaf renders a node that has no children.
func leaf[Node ast.Node](write func(w io.Writer, source []byte, node Node) error) html.NodeRenderer {
	return html.NodeRendererFunc(func(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
		if typed, ok := node.(Node); ok && entering {
			return ast.WalkSkipChildren, write(w, source, typed)
		}
		return ast.WalkContinue, nil
	})
}

func writeCode(w io.Writer, source []byte, block *ast.CodeBlock, patience *time.Duration) error {
	var code strings.Builder
	if _, err := block.Value.WriteTo(&code, source); err != nil {
		return err
	}
	language, _ := block.Language(source)
	_, err := fmt.Fprintf(w, "<pre><code>%s</code></pre>\n", highlight(language, code.String(), patience))
	return err
}

// lexerNamed knows names and aliases only. Chroma would try an unknown one against every lexer's file patterns.
var lexerNamed = sync.OnceValue(func() map[string]chroma.Lexer {
	named := map[string]chroma.Lexer{"yml": lexers.Get("yaml")}
	for _, lexer := range lexers.GlobalLexerRegistry.Lexers {
		for _, name := range append([]string{lexer.Config().Name}, lexer.Config().Aliases...) {
			named[strings.ToLower(name)] = lexer
		}
	}
	return named
})

func highlight(language, code string, patience *time.Duration) string {
	plain := template.HTMLEscapeString(code)
	lexer := lexerNamed()[strings.ToLower(language)]
	if lexer == nil || len(code) > mostHighlightedBytes || *patience <= 0 {
		return plain
	}
	next, err := lexer.Tokenise(nil, code)
	if err != nil {
		return plain
	}
	deadline := time.Now().Add(*patience)
	defer func() { *patience = time.Until(deadline) }()
	var tokens []chroma.Token
	for token := next(); token != chroma.EOF; token = next() {
		if tokens = append(tokens, token); time.Now().After(deadline) {
			return plain
		}
	}
	var highlighted strings.Builder
	if highlighter.Format(&highlighted, styles.Fallback, chroma.Literator(tokens...)) != nil {
		return plain
	}
	return highlighted.String()
}

func writeHTMLBlock(w io.Writer, source []byte, block *ast.HTMLBlock) error {
	var raw strings.Builder
	if _, err := block.Value.WriteTo(&raw, source); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "<p class=\"literal\">%s</p>\n", template.HTMLEscapeString(strings.TrimSpace(raw.String())))
	return err
}

func writeRawHTML(w io.Writer, source []byte, tag *ast.RawHTML) error {
	_, err := io.WriteString(w, template.HTMLEscapeString(tag.Value.Value(source)))
	return err
}

// writeImage writes an image that is itself in a link as its description alone.
func writeImage(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (_ ast.WalkStatus, err error) {
	image, _ := node.(*ast.Image)
	switch inLink := node.Parent().Kind() == ast.KindLink; {
	case entering && inLink:
		_, err = io.WriteString(w, `<span class="image">`)
	case entering:
		_, err = fmt.Fprintf(w, `<a class="image" href="%s">`, template.HTMLEscapeString(image.Destination.Value(source)))
	case inLink:
		_, err = io.WriteString(w, "</span>")
	default:
		_, err = io.WriteString(w, "</a>")
	}
	return ast.WalkContinue, err
}
