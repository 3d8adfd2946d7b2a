package markdown

import (
	"context"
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
)

// Lexers backtrack, so highlighting is limited in size and in time. Code beyond that is shown without colours.
const (
	maxHighlightedBytes     = 16 << 10
	maxHighlightTimePerText = 250 * time.Millisecond
	maxHighlightTimePerPage = 500 * time.Millisecond
)

// The page's style sheet has the colours.
var formatter = chromahtml.New(chromahtml.WithClasses(true), chromahtml.PreventSurroundingPre(true))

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

// highlighter colours the code blocks of one text.
type highlighter struct {
	ctx          context.Context
	limit, spent time.Duration
	gaveUp       bool
}

func (h *highlighter) writeBlock(w io.Writer, source []byte, block *ast.CodeBlock) error {
	var code strings.Builder
	if _, err := block.Value.WriteTo(&code, source); err != nil {
		return err
	}
	language, _ := block.Language(source)
	html, ok := h.highlight(lexerNamed()[strings.ToLower(language)], code.String())
	if !ok {
		html = template.HTMLEscapeString(code.String())
	}
	_, err := fmt.Fprintf(w, "<pre><code>%s</code></pre>\n", html)
	return err
}

func (h *highlighter) highlight(lexer chroma.Lexer, code string) (html string, ok bool) {
	if lexer == nil || len(code) > maxHighlightedBytes {
		return "", false
	}
	if h.spent >= h.limit {
		h.gaveUp = true
		return "", false
	}
	start := time.Now()
	defer func() { h.spent += time.Since(start) }()
	next, err := lexer.Tokenise(nil, code)
	if err != nil {
		return "", false
	}
	var tokens []chroma.Token
	for token := next(); token != chroma.EOF; token = next() {
		if h.spent+time.Since(start) > h.limit || h.ctx.Err() != nil {
			return "", false
		}
		tokens = append(tokens, token)
	}
	var highlighted strings.Builder
	err = formatter.Format(&highlighted, styles.Fallback, chroma.Literator(tokens...))
	return highlighted.String(), err == nil
}
