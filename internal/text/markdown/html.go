package markdown

import (
	"fmt"
	"hash/crc32"
	"html/template"
	"io"
	"regexp"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
)

// The renderer should write nothing unsafe. The sanitiser is defence in depth.
var sanitiser = newSanitiser()

func newSanitiser() *bluemonday.Policy {
	policy := bluemonday.NewPolicy()
	policy.AllowStandardURLs()
	policy.RequireNoReferrerOnFullyQualifiedLinks(true)
	policy.AllowElements("p", "br", "hr", "em", "strong", "del", "code", "pre", "span", "blockquote", "ul", "ol", "li",
		"h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td")
	policy.AllowElements(harmlessTags...)
	policy.AllowAttrs("open").OnElements("details")
	policy.AllowAttrs("href", "title").OnElements("a")
	policy.AllowAttrs("src").Matching(attachmentPath).OnElements("img")
	policy.AllowAttrs("alt", "loading").OnElements("img")
	policy.AllowAttrs("id").OnElements("h1", "h2", "h3", "h4", "h5", "h6", "li", "sup")
	policy.AllowAttrs("class").Matching(regexp.MustCompile(`^(image|attachment|bare|literal|[a-z0-9]{1,3})$`)).OnElements("a", "p", "span")
	policy.AllowAttrs("align").Matching(bluemonday.CellAlign).OnElements("th", "td")
	policy.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	policy.AllowAttrs("type").Matching(regexp.MustCompile(`^checkbox$`)).OnElements("input")
	policy.AllowAttrs("checked", "disabled").OnElements("input")
	return policy
}

func (o origin) newHTMLRenderer(source []byte, code *highlighter) html.Renderer {
	return html.New(html.WithExtensions(
		extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
		extension.NewStrikethroughHTMLRenderer(),
		extension.NewTaskListItemHTMLRenderer(),
		// Each of a page's posts may have a first footnote.
		extension.NewFootnoteHTMLRenderer(extension.WithIDPrefix(fmt.Sprintf("%08x-", crc32.ChecksumIEEE(source)))),
	), html.WithNodeRenderers(map[ast.NodeKind]html.NodeRenderer{
		ast.KindCodeBlock: leaf(code.writeBlock),
		ast.KindHTMLBlock: leaf(writeHTMLBlock),
		ast.KindRawHTML:   leaf(writeRawHTML),
		ast.KindAutoLink:  leaf(writeBareLink),
		ast.KindImage:     html.NodeRendererFunc(o.writeImage),
	}))
}

// leaf renders a node that has no children.
func leaf[Node ast.Node](write func(w io.Writer, source []byte, node Node) error) html.NodeRenderer {
	return html.NodeRendererFunc(func(
		w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context,
	) (ast.WalkStatus, error) {
		if typed, ok := node.(Node); ok && entering {
			return ast.WalkSkipChildren, write(w, source, typed)
		}
		return ast.WalkContinue, nil
	})
}

// writeBareLink marks a link that shows its own address, which a moderator's view then need not add.
func writeBareLink(w io.Writer, source []byte, link *ast.AutoLink) error {
	address := template.HTMLEscapeString(link.Destination.Value(source))
	label := template.HTMLEscapeString(link.Label.Value(source))
	_, err := fmt.Fprintf(w, `<a class="bare" href="%s">%s</a>`, address, label)
	return err
}

// attachmentPath matches the only images that a page loads.
var attachmentPath = regexp.MustCompile(`^/api/v1/communities/[a-z0-9-]+/attachments/[0-9a-f-]{36}$`)

// origin is the scheme and host of this installation.
type origin string

// writeImage renders an image's description as a link to it, or as text inside another link. An attachment is shown above that.
func (o origin) writeImage(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (_ ast.WalkStatus, err error) {
	image, _ := node.(*ast.Image)
	destination := image.Destination.Value(source)
	class, picture := "image", ""
	if path := strings.TrimPrefix(destination, string(o)); attachmentPath.MatchString(path) {
		class, picture = "attachment", `<img src="`+path+`" alt="Image" loading="lazy">`
	}
	switch inLink := node.Parent().Kind() == ast.KindLink; {
	case entering && inLink:
		_, err = fmt.Fprintf(w, `<span class="%s">%s`, class, picture)
	case entering:
		_, err = fmt.Fprintf(w, `<a class="%s" href="%s">%s`, class, template.HTMLEscapeString(destination), picture)
	case inLink:
		_, err = io.WriteString(w, "</span>")
	default:
		_, err = io.WriteString(w, "</a>")
	}
	return ast.WalkContinue, err
}
