package teams

import (
	"errors"
	"io"
	"regexp"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/importer"
)

// survey is what must be known of all posts before any is read, since they are in no order.
type survey struct {
	// kinds has the kind of each post, or withheld.
	kinds map[id]string
	first post
	// team is the name that most links have. Others are to other teams.
	team string
	// latest dates what has no date of its own, such as a change of solution.
	latest *timestamppb.Timestamp
}

const withheld = "withheld"

// teamLink has the team, the section and the rest as its groups.
var teamLink = regexp.MustCompile(
	`(?:https?://(?:www\.)?stackoverflow(?:teams)?\.com)?/c/([\w-]+)/(questions|q|a|articles|images/s)/([\w.-]+)`,
)

// surveyPosts leaves damage after the first post for [Export.Read] to report.
func (e *Export) surveyPosts() error {
	e.kinds = map[id]string{}
	parents, links := map[id]id{}, map[string]int{}
	err := each(e, postsFile, io.Discard, func(p post, _ string, _ error) error {
		if p.ID == 0 {
			return nil
		}
		if e.kinds[p.ID], parents[p.ID] = p.kind(), p.ParentID; !p.isPublished() {
			e.kinds[p.ID] = withheld
		}
		if e.first.ID == 0 || p.ID < e.first.ID {
			e.first = p
		}
		for _, written := range []string{p.CreationDate, p.LastEditDate} {
			if date, _ := importer.Time("", written); date.GetSeconds() > e.latest.GetSeconds() && date.AsTime().Before(time.Now()) {
				e.latest = date
			}
		}
		for _, m := range teamLink.FindAllStringSubmatch(p.BodyMarkdown+p.Body, -1) {
			if links[m[1]]++; links[m[1]] > links[e.team] {
				e.team = m[1]
			}
		}
		return nil
	})
	for child, parent := range parents {
		if e.kinds[parent] == withheld {
			e.kinds[child] = withheld
		}
	}
	if len(e.kinds) == 0 {
		return errors.Join(errors.New("posts.json has no post with an id"), err)
	}
	return nil
}
