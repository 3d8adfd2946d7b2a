package markdown

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/api/input"
)

const (
	isPartial  = "is a partial, whose text is in the pages that import it"
	isExcluded = "is among the exclude_docs of mkdocs.yml"
)

var (
	yes         = []string{"true", "yes", "y", "on", "1"}
	no          = []string{"false", "no", "n", "off", "0"}
	unpublished = []string{"draft", "hidden", "private", "unlisted", "unpublished", "skip"}

	// Jekyll takes a post's date from its name.
	datedPost = regexp.MustCompile(`(?:^|/)_posts/(?:.*/)?(\d{4}-\d\d-\d\d)-[^/]*$`)
)

// findDrafts maps the id of each page that its site would not publish to the reason.
// An unreadable page does not count as a draft. It is reported later, by [Folder.Read].
func (f *Folder) findDrafts() (map[string]string, error) {
	excluded, err := readMkDocs(f.dir)
	if err != nil {
		return nil, err
	}
	// Hugo hands a section's `cascade` down to the pages below it.
	cascades := map[string]string{}
	for id, file := range f.byID {
		if strings.HasPrefix(path.Base(id), "_index.") {
			cascades[path.Dir(id)] = cmp.Or(f.frontMatter(file.path)["cascade.draft"], cascades[path.Dir(id)])
		}
	}
	drafts := map[string]string{}
	now := time.Now()
	for id, file := range f.byID {
		page := fields{"draft": inherited(cascades, id)}
		if match := datedPost.FindStringSubmatch(id); match != nil {
			page["date"] = match[1]
		}
		maps.Copy(page, f.frontMatter(file.path))
		drafts[id] = cmp.Or(page.markedAsDraft(), page.outsidePublishDates(now), inDraftFolder(id), excluded(file.path), f.withheld(file))
	}
	maps.DeleteFunc(drafts, func(_, reason string) bool { return reason == "" })
	return drafts, nil
}

// withheld gives the reason for a file that git ignores, that links to a hidden one, or that is only a part of other pages.
func (f *Folder) withheld(page file) string {
	if err := f.checkout.check(path.Join(f.checkout.folder, page.path)); errors.Is(err, errIgnored) || errors.Is(err, errHidden) {
		return err.Error()
	}
	if strings.Contains("/"+page.id, "/_") && (path.Ext(page.id) == ".mdx" || f.imported[path.Base(page.id)]) {
		return isPartial
	}
	return ""
}

// inherited returns the value of the nearest folder above a file that has one.
func inherited(byFolder map[string]string, name string) string {
	folder := path.Dir(name)
	if byFolder[folder] != "" || folder == "." {
		return byFolder[folder]
	}
	return inherited(byFolder, folder)
}

func (f fields) markedAsDraft() string {
	is := func(name string, values []string) bool {
		return slices.Contains(values, strings.ToLower(strings.TrimSpace(f[name])))
	}
	// Any other word, such as "wip" or "ture", was not meant to publish it.
	if strings.TrimSpace(f["draft"]) != "" && !is("draft", no) {
		return "is a draft"
	}
	for _, name := range []string{"unlisted", "hidden", "private", "headless"} {
		if is(name, yes) {
			return "is marked as " + name
		}
	}
	for _, name := range []string{"published", "publish", "dgpublish"} {
		if is(name, no) || is(name, unpublished) {
			return "is marked as not published"
		}
	}
	switch {
	case is("status", unpublished) || is("visibility", unpublished):
		return "has the status of a draft"
	case is("build.render", no) || is("build.render", []string{"never", "link"}):
		return "is marked as never rendered"
	}
	return ""
}

// outsidePublishDates checks the publish and expiry dates. It reads the same fields as Hugo, in the same order.
func (f fields) outsidePublishDates(now time.Time) string {
	if from := f.firstTime("publishdate", "pubdate", "published", "date"); from != nil && from.After(now) {
		return "is dated in the future"
	}
	if until := f.firstTime("expirydate", "unpublishdate"); until != nil && until.Before(now) {
		return "has expired"
	}
	return ""
}

func (f fields) firstTime(names ...string) *time.Time {
	for _, name := range names {
		if moment, _ := input.OptionalTime(name, f[name]); moment != nil {
			return moment
		}
	}
	return nil
}

func inDraftFolder(id string) string {
	if strings.Contains("/"+id, "/_drafts/") {
		return "is in a folder named _drafts"
	}
	return ""
}
