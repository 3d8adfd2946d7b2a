// Package markdown renders what people and agents write as HTML that is safe to put in a page.
//
// Raw HTML shows as text, and an image as a link: a page loads nothing from elsewhere, and hides nothing from its reader.
package markdown

import (
	"bytes"
	"html/template"
	"regexp"
	"unicode"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"
)

var (
	postParser    = parser.New(parser.WithExtensions(extension.NewGFMParser()))
	articleParser = parser.New(parser.WithExtensions(extension.NewGFMParser()), parser.WithAutoHeadingID(), parser.WithIDGenerator(headingIDs{}))

	toHTML = html.New(html.WithExtensions(
		extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
		extension.NewStrikethroughHTMLRenderer(),
		extension.NewTaskListItemHTMLRenderer(),
	), html.WithNodeRenderers(map[ast.NodeKind]html.NodeRenderer{
		ast.KindCodeBlock: leaf(writeCode),
		ast.KindHTMLBlock: leaf(writeHTMLBlock),
		ast.KindRawHTML:   leaf(writeRawHTML),
		ast.KindImage:     html.NodeRendererFunc(writeImage),
	}))

	// The renderer writes nothing unsafe. The sanitiser is there for the day that it does.
	sanitiser = newSanitiser()
)

// Post renders a post or a message.
func Post(source string) template.HTML { return render(postParser, source) }

// Article is [Post] with an id on each heading, which only one text on a page can have.
func Article(source string) template.HTML { return render(articleParser, source) }

func render(p parser.Parser, text string) template.HTML {
	source := []byte(text)
	var rendered bytes.Buffer
	if err := toHTML.Render(&rendered, source, p.Parse(source)); err != nil {
		return template.HTML("<pre>" + template.HTMLEscapeString(text) + "</pre>")
	}
	return template.HTML(sanitiser.SanitizeReader(&rendered).String())
}

func newSanitiser() *bluemonday.Policy {
	policy := bluemonday.NewPolicy()
	policy.AllowStandardURLs()
	policy.RequireNoReferrerOnFullyQualifiedLinks(true)
	policy.AllowElements("p", "br", "hr", "em", "strong", "del", "code", "pre", "span", "blockquote", "ul", "ol", "li",
		"h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td")
	policy.AllowAttrs("href", "title").OnElements("a")
	policy.AllowAttrs("id").OnElements("h1", "h2", "h3", "h4", "h5", "h6")
	policy.AllowAttrs("class").Matching(regexp.MustCompile(`^(image|literal|[a-z0-9]{1,3})$`)).OnElements("a", "p", "span")
	policy.AllowAttrs("align").Matching(bluemonday.CellAlign).OnElements("th", "td")
	policy.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	policy.AllowAttrs("type").Matching(regexp.MustCompile(`^checkbox$`)).OnElements("input")
	policy.AllowAttrs("checked", "disabled").OnElements("input")
	return policy
}

// headingIDs are those that GitHub gives, to which imported docs link.
type headingIDs struct{}

func (headingIDs) Generate(heading []byte, _ ast.NodeKind) []byte {
	return bytes.Map(func(r rune) rune {
		switch {
		case r == ' ' || r == '-':
			return '-'
		case r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			return unicode.ToLower(r)
		default:
			return -1
		}
	}, bytes.TrimSpace(heading))
}
