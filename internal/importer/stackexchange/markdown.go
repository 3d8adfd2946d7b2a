package stackexchange

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/marker"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	tables "github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
)

// markdown converts the HTML of one site's posts.
type markdown struct {
	converter *converter.Converter
	site      string // for relative links
}

func newMarkdown(site string) markdown {
	c := converter.NewConverter(converter.WithPlugins(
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
	c.Register.RendererFor("sup", converter.TagTypeInline, renderTag, converter.PriorityEarly)
	c.Register.RendererFor("sub", converter.TagTypeInline, renderTag, converter.PriorityEarly)
	c.Register.TextTransformer(protectEntities, converter.PriorityEarly)
	c.Register.TextTransformer(removeNeedlessEscapes, converter.PriorityLate)
	c.Register.UnEscaper(opensTag, converter.PriorityStandard)
	return markdown{converter: c, site: site}
}

func (m markdown) convert(body string) (string, error) {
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
