package importer

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/hamlet/hamlet/internal/api/links"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// imageRehomer returns a function that rewrites the URLs of an exported community's images, which name that community and maybe its host.
func (d Destination) imageRehomer(origin *communityv1.ExportedCommunity) func(*communityv1.Record) {
	if origin == nil {
		return func(*communityv1.Record) {}
	}
	former := regexp.MustCompile(`(https?://[^/\s]+)?` + regexp.QuoteMeta(links.Attachments(origin.GetSlug())))
	rewrite := func(content *string) {
		if strings.Contains(*content, "/attachments/") {
			*content = former.ReplaceAllLiteralString(*content, links.Attachments(d.Community))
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
