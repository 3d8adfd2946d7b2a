package web

import (
	"context"
	"slices"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func (s *site) tagRoutes() {
	const tagsPath = "/c/{community}/tags"
	tags := listing("tags", "Tags", s.tags.ListTags)
	s.page(tagsPath, tags)
	s.form(tagsPath+"/{tag}/rename", tags, rpcAction(s.tags.RenameTag, "The tag is renamed.", tagsPath))
}

// suggestTags returns the tags that a title mentions, and then those of its likely answers. They are optional, so errors are ignored.
func (s *site) suggestTags(v *visit, title string, answers []*searchv1.Result) (names []string) {
	const maxSuggested = 8
	ctx, cancel := context.WithTimeout(v.ctx, optionalDataTimeout)
	defer cancel()
	mentioned, _ := s.tags.ListTags(ctx, &communityv1.ListTagsRequest{Community: v.slug(), MentionedIn: title})
	for _, tag := range mentioned.GetTags() {
		names = append(names, tag.GetName())
	}
	for _, answer := range answers {
		for _, name := range answer.GetTags() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names[:min(len(names), maxSuggested)]
}

// tagLinks is what the template "tags" takes.
type tagLinks struct {
	// List is the page that a tag filters.
	List  string
	Names []string
}

// TagLinks links tags to the list under the community's path that has these segments.
func (v *visit) TagLinks(names []string, list ...string) tagLinks {
	return tagLinks{v.In(list...), names}
}
