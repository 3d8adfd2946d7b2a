package discourse

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/relink"
)

// markdown converts a post's HTML, which unlike its raw text has no tags of Discourse's own.
// It also returns the paths at which the site has the post's images, by their UUIDs.
func (r *reader) markdown(cooked string) (content string, images map[string]string, err error) {
	document, err := html.Parse(strings.NewReader(cooked))
	if err != nil {
		return "", nil, err
	}
	for _, node := range slices.Collect(document.Descendants()) {
		if node.Type == html.ElementNode {
			r.simplify(node)
		}
	}
	var simple strings.Builder
	if err := html.Render(&simple, document); err != nil {
		return "", nil, err
	}
	if content, err = r.html.Convert(simple.String()); err != nil {
		return "", nil, err
	}
	images = map[string]string{}
	return relink.Rewrite(content, func(address string, isImage bool) string {
		if m := r.topicLink.FindStringSubmatch(address); m != nil {
			if id, _ := strconv.Atoi(m[1]); r.listed[id] {
				return importer.TopicURL(m[1])
			}
		}
		// Only the site itself is asked for an image, whatever host a post names.
		u, err := url.Parse(address)
		if err != nil || !isImage || u.Host != r.site.Host || !importer.IsImage(u.Path) || path.Clean(u.Path) != u.Path {
			return ""
		}
		below, isBelow := strings.CutPrefix(u.EscapedPath(), r.site.EscapedPath())
		if !isBelow || !uploadPath.MatchString(below) {
			return ""
		}
		id := importer.ImageID([]byte(r.source + below))
		images[id] = below
		return importer.ImageURL(id)
	}), images, nil
}

var uploadPath = regexp.MustCompile(`^/(?:secure-(?:media-)?)?uploads/`)

// simplify takes out what Discourse adds for its own pages.
func (r *reader) simplify(node *html.Node) {
	has := func(classes ...string) bool {
		return slices.ContainsFunc(classes, func(class string) bool { return dom.HasClass(node, class) })
	}
	attribute := func(name string) string { return dom.GetAttributeOr(node, name, "") }
	become := func(name, text string, attributes ...html.Attribute) {
		node.Data, node.DataAtom, node.Attr, node.FirstChild, node.LastChild = name, 0, attributes, nil, nil
		node.AppendChild(&html.Node{Type: html.TextNode, Data: text})
	}
	switch {
	case has("avatar", "anchor", "meta", "quote-controls", "poll-info", "badge-category__wrapper", "badge-wrapper"):
		dom.RemoveNode(node)
	case has("emoji"):
		become("span", cmp.Or(attribute("alt"), attribute("title")))
	case has("mention", "mention-group"): // The same handle may be someone else's here.
		become("span", strings.TrimPrefix(dom.CollectText(node), "@"))
	case has("lightbox"):
		node.Data, node.DataAtom = "span", 0
	case has("onebox") && attribute("data-onebox-src") != "":
		become("a", attribute("data-onebox-src"), html.Attribute{Key: "href", Val: attribute("data-onebox-src")})
	case attribute("data-video-src") != "":
		become("a", "Video", html.Attribute{Key: "href", Val: attribute("data-video-src")})
	case has("chcklst-box"):
		become("span", map[bool]string{true: "☑ ", false: "☐ "}[has("checked")])
	case node.Data == "iframe":
		become("a", attribute("src"), html.Attribute{Key: "href", Val: attribute("src")})
	case node.Data == "img" && attribute("data-base62-sha1") != "": // The site redirects this to wherever it keeps the image.
		source := r.site.String() + "/uploads/short-url/" + url.PathEscape(attribute("data-base62-sha1")) + path.Ext(attribute("src"))
		node.Attr = []html.Attribute{{Key: "src", Val: source}, {Key: "alt", Val: attribute("alt")}}
	case node.Data == "code" && has("lang-auto", "lang-nohighlight"):
		node.Attr = nil
	}
}
