package stackexchange

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/relink"
)

// postLinks matches an address of one of the site's posts, whose id is the first group.
func (c credit) postLinks() *regexp.Regexp {
	_, site, _ := strings.Cut(c.site, "//")
	return regexp.MustCompile(`(?i)^(?:(?:https?:)?//(?:www\.)?` + regexp.QuoteMeta(site) + `)?/(?:questions|q|a)/(\d+)(?:[/?#]|$)`)
}

// relink points links at the imported topics, and other relative ones at the site.
func (r *reader) relink(markdown string) string {
	if !strings.Contains(markdown, "](/") && !strings.Contains(markdown, r.credit.name) {
		return markdown
	}
	return relink.Rewrite(markdown, func(address string, _ bool) string {
		if m := r.siteLink.FindStringSubmatch(address); m != nil && r.present[m[1]] {
			return importer.TopicURL(m[1])
		}
		if r.credit.site != "" && strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "//") {
			return r.credit.site + address
		}
		return ""
	})
}

// shorthand matches the words in brackets that the site turns into links in a comment. It matches code too, in order to skip it.
var shorthand = regexp.MustCompile("`[^`]*`|" + `(?i)\[(edit|ask|answer|help|faq|tour|about|mre|mcve|help/[\w-]+|tag:[^\]\s]+)\][(\[]?`)

var shorthandPaths = map[string]string{
	"ask": "help/how-to-ask", "answer": "help/how-to-answer", "faq": "help", "about": "tour",
	"mre": "help/minimal-reproducible-example", "mcve": "help/minimal-reproducible-example",
}

// expandShorthand makes them relative links. [edit] leads to the post that has the comment.
func (c credit) expandShorthand(comment, postID string) string {
	if c.site == "" || !strings.Contains(comment, "[") {
		return comment
	}
	return shorthand.ReplaceAllStringFunc(comment, func(written string) string {
		if !strings.HasSuffix(written, "]") {
			return written
		}
		word := strings.ToLower(strings.Trim(written, "[]"))
		page := cmp.Or(shorthandPaths[word], word)
		if tag, isTag := strings.CutPrefix(word, "tag:"); isTag {
			written, page = "["+tag+"]", "questions/tagged/"+url.PathEscape(tag)
		} else if word == "edit" {
			page = "posts/" + url.PathEscape(postID) + "/edit"
		}
		return written + "(/" + page + ")"
	})
}
