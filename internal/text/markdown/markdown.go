// Package markdown renders what people and agents write as HTML that is safe to put in a page.
//
// HTML other than comments and a few harmless tags shows as text, and any image but an attachment as a link,
// so a page loads nothing from elsewhere.
package markdown

import (
	"bytes"
	"context"
	"crypto/sha256"
	"html/template"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/yuin/goldmark/v2/parser"
	"golang.org/x/sync/semaphore"

	"github.com/hamlet/hamlet/internal/text/mdparse"
	"github.com/hamlet/hamlet/internal/text/outline"
)

const (
	cacheBytes = 24 << 20
	// A deleted post leaves the cache this long after it was last shown.
	cacheIdleTime = 10 * time.Minute
	// maxBytesInFlight limits how much source is rendered concurrently. A syntax tree can be hundreds of times its source's size.
	maxBytesInFlight = 160 << 10
)

var (
	postParser    = mdparse.New(parser.WithExtensions(mdparse.Extensions...))
	articleParser = outline.NewParser(mdparse.Extensions...)
)

// Renderer caches what it has rendered. It is safe for concurrent use.
type Renderer struct {
	origin   origin
	cache    *otter.Cache[cacheKey, template.HTML]
	inFlight *semaphore.Weighted
}

// cacheKey is a hash of the text, so an entry is never stale, and only a caller who has the text can read it.
type cacheKey struct {
	source [sha256.Size]byte
	parser mdparse.Parser
}

// NewRenderer returns a renderer with an empty cache, for the installation at publicURL.
func NewRenderer(publicURL string) *Renderer {
	const entryBytes = 200
	return &Renderer{
		origin:   origin(publicURL),
		inFlight: semaphore.NewWeighted(maxBytesInFlight),
		cache: otter.Must(&otter.Options[cacheKey, template.HTML]{
			MaximumWeight:    cacheBytes,
			Weigher:          func(_ cacheKey, html template.HTML) uint32 { return uint32(entryBytes + len(html)) },
			ExpiryCalculator: otter.ExpiryAccessing[cacheKey, template.HTML](cacheIdleTime),
		}),
	}
}

// Page renders the texts of one page, until its context ends. They share one time budget for highlighting.
type Page struct {
	renderer      *Renderer
	ctx           context.Context
	highlightTime time.Duration
}

// NewPage starts a page.
func (r *Renderer) NewPage(ctx context.Context) *Page {
	return &Page{renderer: r, ctx: ctx, highlightTime: maxHighlightTimePerPage}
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
	weight := int64(min(len(source), maxBytesInFlight))
	if err := p.renderer.inFlight.Acquire(p.ctx, weight); err != nil {
		return "", err
	}
	defer p.renderer.inFlight.Release(weight)
	if html, renderedMeanwhile := p.renderer.cache.GetIfPresent(key); renderedMeanwhile {
		return html, nil
	}

	code := &highlighter{ctx: p.ctx}
	pageHasTime := p.highlightTime > 0
	if pageHasTime {
		code.limit = maxHighlightTimePerText
	}
	html := p.renderer.origin.toHTML(parser, source, code)
	p.highlightTime -= code.spent
	if err := p.ctx.Err(); err != nil {
		return "", err
	}
	// Do not cache a text that lacks colours only because the page ran out of time, so that a later view can highlight it.
	if pageHasTime || !code.gaveUp {
		p.renderer.cache.Set(key, html)
	}
	return html, nil
}

// toHTML falls back to escaped plain text if the markup is too costly to parse.
func (o origin) toHTML(parser mdparse.Parser, source []byte, code *highlighter) template.HTML {
	var rendered bytes.Buffer
	document, ok := parser.Parse(source)
	if !ok || o.newHTMLRenderer(source, code).Render(&rendered, source, document) != nil ||
		harmlessTag.Match(source) && balanceTags(&rendered) != nil {
		return template.HTML(`<p class="literal">` + template.HTMLEscapeString(string(source)) + "</p>")
	}
	return template.HTML(sanitiser.SanitizeReader(&rendered).String())
}
