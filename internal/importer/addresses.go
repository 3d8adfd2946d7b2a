package importer

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/hamlet/hamlet/internal/api/links"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// A source knows neither its final name nor the community's slug, so the sender completes these addresses.
const (
	topicPath   = "../t/"
	articlePath = "../kb/"
	anyImages   = "-"
)

// TopicURL links to the thread of one of the source's topics or replies, which may come later.
func TopicURL(recordID string) string { return topicPath + "~" + recordID }

// ArticleURL is [TopicURL] for an article.
func ArticleURL(recordID string) string { return articlePath + "~" + recordID }

// ImageURL is the address of an image that the source sends.
func ImageURL(id string) string { return links.Attachments(anyImages) + id }

// rehomer returns a function that points a record's addresses at the destination.
func (d Destination) rehomer(source Description) func(*communityv1.Record) {
	name := url.PathEscape(strings.ToLower(strings.TrimSpace(source.Name))) + "~"
	rehome := strings.NewReplacer(
		TopicURL(""), topicPath+name, ArticleURL(""), articlePath+name, ImageURL(""), links.Attachments(d.Community)).Replace
	if source.Origin != nil { // An export's images name its community, and maybe its host.
		former := regexp.MustCompile(`(https?://[^/\s]+)?` + regexp.QuoteMeta(links.Attachments(source.Origin.GetSlug())))
		rehome = func(content string) string {
			return former.ReplaceAllLiteralString(content, links.Attachments(d.Community))
		}
	}
	rewrite := func(content *string) {
		if strings.Contains(*content, "/attachments/") || strings.Contains(*content, "/~") {
			*content = rehome(*content)
		}
	}
	return func(record *communityv1.Record) {
		if post := cmp.Or(record.GetTopic().GetPost(), record.GetReply().GetPost()); post != nil {
			rewrite(&post.Content)
		}
		if article := record.GetArticle(); article != nil {
			rewrite(&article.Content)
		}
		if earlier := record.GetEarlierText(); earlier != nil {
			rewrite(&earlier.Content)
		}
	}
}
