// Package markdown renders what people and agents write as HTML that is safe to put in a page.
//
// Raw HTML shows as text, and an image as a link, so a page loads nothing from elsewhere.
package markdown

import (
	"bytes"
	"context"
	"crypto/sha256"
	"html/template"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"golang.org/x/sync/semaphore"

	"github.com/hamlet/hamlet/internal/text/mdparse"
	"github.com/hamlet/hamlet/internal/text/outline"
)

const (
	cacheBytes = 24 << 20
	// A deleted post leaves the cache this long after it was last shown.
	cacheIdleTime = 10 * time.Minute
	// bytesAtOnce bounds the source that is being rendered, whose tree can be hundreds of times its size.
	bytesAtOnce = 160 << 10
)

var (
	postParser    = mdparse.New(parser.WithExtensions(extension.NewGFMParser()))
	articleParser = outline.NewParser(extension.NewGFMParser())
)

// Renderer remembers what it has rendered. It is safe for concurrent use.
type Renderer struct {
	cache    *otter.Cache[cacheKey, template.HTML]
	underWay *semaphore.Weighted
}

// cacheKey stands for the text itself, so an entry is never stale, and only someone who has the text can reach it.
type cacheKey struct {
	source [sha256.Size]byte
	parser mdparse.Parser
}

// NewRenderer returns a renderer with an empty cache.
func NewRenderer() *Renderer {
	const entryBytes = 200
	return &Renderer{
		underWay: semaphore.NewWeighted(bytesAtOnce),
		cache: otter.Must(&otter.Options[cacheKey, template.HTML]{
			MaximumWeight:    cacheBytes,
			Weigher:          func(_ cacheKey, html template.HTML) uint32 { return uint32(entryBytes + len(html)) },
			ExpiryCalculator: otter.ExpiryAccessing[cacheKey, template.HTML](cacheIdleTime),
		}),
	}
}

// Page renders the texts of one page, until its context ends. They share their time for highlighting.
type Page struct {
	renderer      *Renderer
	ctx           context.Context
	highlightTime time.Duration
}

// NewPage starts a page.
func (r *Renderer) NewPage(ctx context.Context) *Page {
	return &Page{renderer: r, ctx: ctx, highlightTime: highlightTimeOfPage}
}

// Post renders a post or a message.
func (p *Page) Post(source string) (template.HTML, error) { return p.render(postParser, source) }

// Article is [Page.Post] with an id on each heading, which only one text on a page can have.
func (p *Page) Article(source string) (template.HTML, error) { return p.render(articleParser, source) }

func (p *Page) render(parser mdparse.Parser, text string) (template.HTML, error) {
	source := []byte(text)
	key := cacheKey{sha256.Sum256(source), parser}
	if html, cached := p.renderer.cache.GetIfPresent(key); cached {
		return html, nil
	}
	weight := int64(min(len(source), bytesAtOnce))
	if err := p.renderer.underWay.Acquire(p.ctx, weight); err != nil {
		return "", err
	}
	defer p.renderer.underWay.Release(weight)
	if html, renderedMeanwhile := p.renderer.cache.GetIfPresent(key); renderedMeanwhile {
		return html, nil
	}

	code := &highlighter{ctx: p.ctx}
	pageHasTime := p.highlightTime > 0
	if pageHasTime {
		code.limit = highlightTimeOfText
	}
	html := toHTML(parser, source, code)
	p.highlightTime -= code.spent
	if err := p.ctx.Err(); err != nil {
		return "", err
	}
	// What lacks its colours only because of the rest of this page gets them at a later view.
	if pageHasTime || !code.gaveUp {
		p.renderer.cache.Set(key, html)
	}
	return html, nil
}

// toHTML shows a text as it is if its markup is too costly.
func toHTML(parser mdparse.Parser, source []byte, code *highlighter) template.HTML {
	var rendered bytes.Buffer
	document, ok := parser.Parse(source)
	if !ok || newHTMLRenderer(code).Render(&rendered, source, document) != nil {
		return template.HTML(`<p class="literal">` + template.HTMLEscapeString(string(source)) + "</p>")
	}
	return template.HTML(sanitiser.SanitizeReader(&rendered).String())
}
