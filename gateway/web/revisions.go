package web

import (
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) revisionRoutes() {
	s.page(postPath+"/revisions", s.postRevisionsPage)
	s.page(articlePath+"/posts/{post_id}/revisions", s.articleRevisionsPage)
}

// history is what the page of revisions shows. Going back to one sends the editor's own form.
type history struct {
	*communityv1.ListRevisionsResponse
	Title, URL string
	// EditPath is empty if the visitor may not edit it now.
	EditPath              string
	Version, TopicVersion string
}

// Changes compares a revision with the one before it. It is nil for the oldest on the page.
func (h history) Changes(i int) []diffChunk {
	revisions := h.GetRevisions()
	if i+1 == len(revisions) {
		return nil
	}
	return diffLines(wholeText(revisions[i+1]), wholeText(revisions[i]))
}

func wholeText(revision *communityv1.Revision) string {
	if revision.GetTitle() == "" {
		return revision.GetContent()
	}
	return revision.GetTitle() + "\n\n" + revision.GetContent()
}

func (s *site) postRevisionsPage(v *visit) error {
	post, err := fetch(v, s.threads.GetPost)
	if err != nil {
		return err
	}
	request := &communityv1.GetTopicRequest{Community: v.slug(), TopicId: post.GetId(), MaxChars: new(int32(1))}
	thread, err := s.threads.GetTopic(v.ctx, request)
	if err != nil {
		return err
	}
	topic := thread.GetTopic()
	h := history{
		Title: topic.GetTitle(), URL: topic.GetUrl() + "#post-" + post.GetId(),
		Version: post.GetVersion(), TopicVersion: topic.GetVersion(),
	}
	if v.MayEdit(topic, post) {
		h.EditPath = v.In("t", topic.GetSlug(), "posts", post.GetId(), "edit")
	}
	return s.showHistory(v, h)
}

func (s *site) articleRevisionsPage(v *visit) error {
	article, err := s.articles.GetArticle(v.ctx, &communityv1.GetArticleRequest{Community: v.slug(), Id: v.r.PathValue("post_id")})
	if err != nil {
		return err
	}
	h := history{Title: article.GetTitle(), URL: article.GetUrl(), Version: article.GetVersion()}
	if v.Is("moderator") {
		h.EditPath = v.In("kb", article.GetSlug(), "edit")
	}
	return s.showHistory(v, h)
}

func (s *site) showHistory(v *visit, h history) (err error) {
	h.ListRevisionsResponse, err = fetch(v, s.threads.ListRevisions)
	return render(v, "revisions", "Revisions", h, err)
}
