// Package discourse reads a Discourse site through its API, for the importer.
//
// It holds twenty posts at a time. Only ids accumulate.
package discourse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/fromhtml"
)

// What the report calls a site's items.
const (
	Categories = "categories"
	Topics     = "topics"
	Replies    = "replies"
)

// Options may all be empty.
type Options struct {
	// Key and Username are an API key and whom it acts as. Without a key, only what is public is read.
	Key, Username string
	// Source tells this site's ids from those of others. The default comes from its address.
	Source string
}

// Site is an [importer.Source].
type Site struct {
	ctx context.Context
	client
	source     string
	categories []category
}

var pageOfSite = regexp.MustCompile(`(?:/(?:latest|categories|top|new|[tc]/.*))?/*$`)

// Open takes the site's address, or that of one of its pages.
func Open(ctx context.Context, address string, options Options) (*Site, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the site must be an http or https URL without a password, such as https://forum.example.com")
	}
	u = &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: pageOfSite.ReplaceAllString(u.Path, "")}
	s := &Site{
		ctx:    ctx,
		client: client{site: u, key: strings.TrimSpace(options.Key), username: cmp.Or(strings.TrimSpace(options.Username), "system")},
		source: cmp.Or(options.Source, "discourse-"+importer.Digest(u.Host, u.Path)),
	}
	list, err := fetch[categoryList](ctx, s.client, "/categories.json?include_subcategories=true")
	switch {
	case isRefusal(err):
		return nil, fmt.Errorf("%s%w. Check the address, DISCOURSE_API_KEY and DISCOURSE_API_USERNAME", u, err)
	case err != nil:
		return nil, fmt.Errorf("%s%w", u, err)
	case list.List == nil:
		return nil, fmt.Errorf("%s: %w", u, errNotDiscourse)
	}
	s.categories = list.List.Categories
	return s, nil
}

func (s *Site) Describe() importer.Description {
	return importer.Description{
		Name: s.source, Size: -1, Private: s.key != "",
		Nouns: []string{
			Categories, Topics, Replies,
			importer.Solutions, importer.Scores, importer.Tags, importer.Locks, importer.Images, importer.Authors,
		},
	}
}

// reader is one pass through a site.
type reader struct {
	*Site
	*importer.Emitter
	html fromhtml.Converter
	// topicLink matches the address of one of the site's topics, whose id is the first group.
	topicLink *regexp.Regexp
	startedAt *timestamppb.Timestamp
	// listed has every topic's id, and is true for those that the site lists.
	listed map[int]bool
	// restricted has every category that has been emitted, and slugs has their slugs.
	restricted map[int]bool
	slugs      map[string]bool
	// mayReadEmails is true until the site refuses one.
	mayReadEmails  bool
	failuresInARow int
}

func (s *Site) Read(progress io.Writer, emit func(importer.Item) error) error {
	r := &reader{
		Site: s, Emitter: importer.NewEmitter(emit), html: fromhtml.New(s.site.String()), startedAt: timestamppb.Now(),
		topicLink: regexp.MustCompile(`^https?://` + regexp.QuoteMeta(s.site.Host+s.site.Path) +
			`/t/(?:[^/]*[^/\d][^/]*/)?(\d+)(?:[/?#]|$)`),
		listed: map[int]bool{}, restricted: map[int]bool{}, slugs: map[string]bool{}, mayReadEmails: s.key != "",
	}
	for _, c := range s.categories {
		r.category(c)
	}
	if err := cmp.Or(r.listTopics(), r.listTopicsOfPosts()); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(r.listed)) {
		if err := cmp.Or(r.topic(id), r.Err()); err != nil {
			return fmt.Errorf("the import stopped at topic %d, and running it again resumes it: %w", id, err)
		}
		_, _ = io.WriteString(progress, ".")
	}
	return nil
}

// listTopics asks for the order of creation, in which a new reply moves no topic to a page that has been read.
func (r *reader) listTopics() error {
	for page := 0; ; page++ {
		list, err := fetch[topicList](r.ctx, r.client, fmt.Sprintf("/latest.json?order=created&ascending=true&page=%d", page))
		before := len(r.listed)
		for _, t := range list.List.Topics {
			r.listed[t.ID] = t.isListed()
		}
		if err != nil || list.List.More == "" || len(r.listed) == before && page > 0 {
			return err
		}
	}
}

// listTopicsOfPosts finds the topics that the first list leaves out, as it does those of muted categories.
func (r *reader) listTopicsOfPosts() error {
	const pageSize = 50
	for path, before := "/posts.json", 0; ; path = fmt.Sprintf("/posts.json?before=%d", before) {
		list, err := fetch[postList](r.ctx, r.client, path)
		if isRefusal(err) {
			return nil
		}
		if err != nil {
			return err
		}
		lowest := before - pageSize // In older versions, a page is a range of ids, and may be empty.
		for i, p := range list.Posts {
			if _, isKnown := r.listed[p.TopicID]; !isKnown && p.TopicID > 0 {
				r.listed[p.TopicID] = false
			}
			if i == 0 || p.ID < lowest {
				lowest = p.ID
			}
		}
		if lowest <= 1 || before > 0 && lowest >= before {
			return nil
		}
		before = lowest
	}
}
