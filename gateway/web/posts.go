package web

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/api/links"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func (s *site) postRoutes() {
	s.pageWithForm("/c/{community}/ask", needs("", s.askPage), func(v *visit) (outcome, error) {
		topic, err := submit(v, s.threads.CreateTopic)
		return outcome{Next: local(topic.GetUrl()), Notice: succeeded("Your question is posted.")}, err
	})
	s.mux.Handle("GET /c/{community}/ask/suggestions", s.handle(s.suggestionsFragment))
	s.pageWithForm(postPath+"/edit", needs("", s.editPage), s.edit)
}

// suggestions is what the ask page offers for a title.
type suggestions struct {
	*searchv1.SuggestAnswerResponse
	Tags []string
}

func (s *site) suggest(v *visit, title string) (view[suggestions], error) {
	found, err := s.likelyAnswers(v, title)
	return view[suggestions]{visit: v, Data: suggestions{found, s.suggestTags(v, title, found.GetAnswers())}}, err
}

// suggestionsFragment is the part of the ask page that its script fetches.
func (s *site) suggestionsFragment(v *visit) error {
	suggested, err := s.suggest(v, v.Query("question"))
	if err != nil {
		return err
	}
	html, err := executeTemplate(v, "ask", "suggestions", suggested)
	if err == nil {
		v.send(html)
	}
	return err
}

// askPage includes suggestions once a title has been sent, for browsers without JavaScript.
func (s *site) askPage(v *visit) error {
	categories, err := v.categories()
	suggested := view[suggestions]{visit: v}
	if title := v.Param("title"); title != "" {
		suggested, _ = s.suggest(v, title)
	}
	return render(v, "ask", "Ask a question", struct {
		Categories  []*communityv1.Category
		Suggestions view[suggestions]
	}{categories, suggested}, err)
}

func (s *site) likelyAnswers(v *visit, question string) (*searchv1.SuggestAnswerResponse, error) {
	ctx, cancel := context.WithTimeout(v.ctx, 2*optionalDataTimeout)
	defer cancel()
	return s.search.PreviewAnswer(ctx, &searchv1.PreviewAnswerRequest{Community: v.slug(), Question: question, Limit: new(int32(3))})
}

func (s *site) editPage(v *visit) error {
	thread, err := s.threads.GetTopic(v.ctx, &communityv1.GetTopicRequest{
		Community: v.slug(),
		TopicId:   v.r.PathValue("topic_id"),
		MaxChars:  new(int32(1)),
	})
	if err != nil {
		return err
	}
	post, err := fetch(v, s.threads.GetPost)
	if err != nil {
		return err
	}
	categories, err := v.categories()
	if err != nil {
		return err
	}
	topic := thread.GetTopic()
	switch {
	case !v.Owns(post):
		return apierr.New(apierr.Forbidden, "Only its author or a moderator may change this.")
	case !v.MayEdit(topic, post):
		return apierr.New(apierr.Locked, "This topic is locked, so only a moderator may change anything in it.")
	}
	return render(v, "edit", "Edit", struct {
		Topic      *communityv1.Topic
		Post       *communityv1.Post
		Categories []*communityv1.Category
	}{topic, post, v.destinations(topic, categories)})
}

// destinations returns the categories that the visitor may move a topic to. Once it has replies, only a moderator may move it into or
// out of a restricted category.
func (v *visit) destinations(topic *communityv1.Topic, categories []*communityv1.Category) []*communityv1.Category {
	if v.Is("moderator") || topic.GetReplyCount() == 0 {
		return categories
	}
	isCurrent := func(c *communityv1.Category) bool { return c.GetSlug() == topic.GetCategory() }
	isRestricted := slices.ContainsFunc(categories, func(c *communityv1.Category) bool { return isCurrent(c) && len(c.GetGroups()) > 0 })
	return slices.DeleteFunc(slices.Clone(categories), func(c *communityv1.Category) bool {
		return !isCurrent(c) && (isRestricted || len(c.GetGroups()) > 0)
	})
}

func (s *site) edit(v *visit) (outcome, error) {
	done := outcome{Next: v.fillPath(topicPath + "#post-{post_id}"), Notice: succeeded("Your changes are saved.")}
	if v.r.PostForm.Has("title") {
		if err := s.editTopic(v); err != nil {
			return done, err
		}
	}
	if isUntouched(v.r.PostForm, "content") {
		return done, nil
	}
	_, err := submit(v, s.threads.UpdatePost)
	return done, err
}

// editTopic saves the title, category and tags. It first validates the UpdatePost call that follows, so that a refused form saves nothing.
func (s *site) editTopic(v *visit) error {
	var edit communityv1.UpdatePostRequest
	if err := bind(&edit, v.r, v.r.PostForm); err != nil {
		return err
	}
	if err := input.Check(&edit); err != nil {
		return err
	}
	post, err := fetch(v, s.threads.GetPost)
	if err != nil {
		return err
	}
	if err := etag.Check(edit.GetVersion(), post.GetVersion()); err != nil {
		return err
	}
	topic := maps.Clone(v.r.PostForm)
	topic["version"] = topic["topic_version"]
	_, err = callWith(v, topic, s.threads.UpdateTopic)
	return err
}

// Uploads is where the page's editors send images, or "" if they take none. Messages have no images, and an approver cannot add one.
func (v *visit) Uploads() string {
	if !v.Is("member") || v.At("/messages", "/members", "/approvals") {
		return ""
	}
	return strings.TrimSuffix(links.Attachments(v.Community.GetSlug()), "/")
}
