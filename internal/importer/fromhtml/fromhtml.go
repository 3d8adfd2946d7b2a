// Package fromhtml converts HTML to markdown.
package fromhtml

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/marker"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	tables "github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
)

// Converter converts the HTML of one site.
type Converter struct {
	converter *converter.Converter
	site      string // for relative links
}

// New makes links absolute, unless the site's URL is "".
func New(site string) Converter { return newConverter(site, true) }

// NewForMarkdown is for HTML whose text is markdown already.
func NewForMarkdown() Converter { return newConverter("", false) }

func newConverter(site string, escapes bool) Converter {
	mode := converter.EscapeModeSmart
	if !escapes {
		mode = converter.EscapeModeDisabled
	}
	c := converter.NewConverter(converter.WithEscapeMode(mode), converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)),
		strikethrough.NewStrikethroughPlugin(),
		tables.NewTablePlugin(
			tables.WithCellPaddingBehavior(tables.CellPaddingBehaviorMinimal),
			tables.WithNewlineBehavior(tables.NewlineBehaviorPreserve),
		),
	))
	c.Register.RendererFor("blockquote", converter.TagTypeBlock, renderQuote, converter.PriorityEarly)
	c.Register.RendererFor("code", converter.TagTypeInline, renderSpacedCode, converter.PriorityEarly)
	c.Register.RendererFor("code", converter.TagTypeInline, renderCodeInCell, converter.PriorityEarly-1)
	for _, name := range []string{"sup", "sub", "kbd"} {
		c.Register.RendererFor(name, converter.TagTypeInline, renderTag, converter.PriorityEarly)
	}
	for _, name := range []string{"strong", "b", "em", "i"} {
		c.Register.RendererFor(name, converter.TagTypeInline, renderJoinedEmphasis, converter.PriorityEarly)
	}
	if !escapes {
		return Converter{converter: c}
	}
	c.Register.TextTransformer(protectEntities, converter.PriorityEarly)
	c.Register.TextTransformer(removeNeedlessEscapes, converter.PriorityLate)
	c.Register.UnEscaper(opensTag, converter.PriorityStandard)
	return Converter{converter: c, site: site}
}

// Convert takes a fragment.
func (m Converter) Convert(body string) (string, error) {
	content, err := m.converter.ConvertString(body, converter.WithDomain(m.site))
	if err != nil {
		return "", fmt.Errorf("its HTML cannot be read (%w)", err)
	}
	return content, nil
}

var (
	// The library uses this placeholder for the line breaks of a code block until it has finished.
	codeBreak  = string(marker.BytesMarkerCodeBlockNewline)
	quoteLines = strings.NewReplacer("\n", "\n> ", codeBreak, codeBreak+"> ")
	blankLines = regexp.MustCompile(`\n\s*\n`)
)

// renderQuote quotes every line of a code block. The library quotes only the first, which spills the rest.
func renderQuote(ctx converter.Context, w converter.Writer, node *html.Node) converter.RenderStatus {
	var inner strings.Builder
	ctx.RenderChildNodes(ctx, &inner, node)
	if quoted := blankLines.ReplaceAllString(strings.TrimSpace(inner.String()), "\n\n"); quoted != "" {
		fmt.Fprintf(w, "\n\n> %s\n\n", quoteLines.Replace(quoted))
	}
	return converter.RenderSuccess
}

// renderSpacedCode keeps the runs of spaces in inline code, which the library would close up.
func renderSpacedCode(_ converter.Context, w converter.Writer, node *html.Node) converter.RenderStatus {
	code := dom.CollectText(node)
	if !strings.Contains(code, "  ") || strings.ContainsAny(code, "`\n") {
		return converter.RenderTryNext
	}
	fmt.Fprintf(w, "`%s`", code)
	return converter.RenderSuccess
}

// renderTag keeps a tag that markdown has no form for, and without which 2<sup>10</sup> would read 210.
func renderTag(ctx converter.Context, w converter.Writer, node *html.Node) converter.RenderStatus {
	fmt.Fprintf(w, "<%s>", node.Data)
	ctx.RenderChildNodes(ctx, w, node)
	fmt.Fprintf(w, "</%s>", node.Data)
	return converter.RenderSuccess
}

// renderCodeInCell escapes a pipe, which ends a table's cell even within code.
func renderCodeInCell(_ converter.Context, w converter.Writer, node *html.Node) converter.RenderStatus {
	code := dom.CollectText(node)
	if !strings.Contains(code, "|") || strings.ContainsAny(code, "`\n") {
		return converter.RenderTryNext
	}
	for above := range node.Ancestors() {
		if above.Data == "td" || above.Data == "th" {
			fmt.Fprintf(w, "`%s`", strings.ReplaceAll(code, "|", `\|`))
			return converter.RenderSuccess
		}
	}
	return converter.RenderTryNext
}

// renderJoinedEmphasis keeps the tag where markdown would not read asterisks as emphasis, as in **Warning:**unplug.
func renderJoinedEmphasis(ctx converter.Context, w converter.Writer, node *html.Node) converter.RenderStatus {
	textOf := func(sibling *html.Node) string {
		if sibling == nil || sibling.Type != html.TextNode {
			return ""
		}
		return sibling.Data
	}
	text := dom.CollectText(node)
	before, _ := utf8.DecodeLastRuneInString(textOf(node.PrevSibling))
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	after, _ := utf8.DecodeRuneInString(textOf(node.NextSibling))
	meets := func(inside, outside rune) bool {
		return text != "" && unicode.In(inside, unicode.P, unicode.S) && unicode.In(outside, unicode.L, unicode.N)
	}
	if meets(first, before) || meets(last, after) {
		return renderTag(ctx, w, node)
	}
	return converter.RenderTryNext
}
