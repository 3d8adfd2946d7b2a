package web

import (
	"cmp"

	"github.com/hamlet/hamlet/internal/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func (s *site) writingRoutes() {
	s.pageWithForm("/c/{community}/ask", needs("", s.askPage), func(v *visit) (string, error) {
		topic, err := submit(v, s.threads.CreateTopic)
		return local(topic.GetUrl()), err
	})
	s.mux.Handle("GET /c/{community}/ask/suggestions", s.handle(func(v *visit) error {
		found, err := s.likelyAnswers(v, v.Query("question"))
		if err != nil {
			return err
		}
		return write(v, "ask", "suggestions", view[*searchv1.SuggestAnswerResponse]{visit: v, Data: found})
	}))
	s.pageWithForm(postPath+"/edit", needs("", s.editPage), s.edit)
}

// askPage has the likely answers too once a title has been sent, for a browser that runs no script.
func (s *site) askPage(v *visit) error {
	categories, err := s.categories(v)
	suggestions := view[*searchv1.SuggestAnswerResponse]{visit: v}
	if title := v.Carried("title"); title != "" {
		suggestions.Data, _ = s.likelyAnswers(v, title)
	}
	return render(v, "ask", "Ask a question", struct {
		Categories  []*communityv1.Category
		Suggestions view[*searchv1.SuggestAnswerResponse]
	}{categories, suggestions}, err)
}

func (s *site) likelyAnswers(v *visit, question string) (*searchv1.SuggestAnswerResponse, error) {
	return s.search.SuggestAnswer(v.ctx, &searchv1.SuggestAnswerRequest{Community: v.slug(), Question: question, Limit: new(int32(3))})
}

func (s *site) editPage(v *visit) error {
	thread, threadErr := s.threads.GetTopic(v.ctx, &communityv1.GetTopicRequest{Community: v.slug(), TopicId: v.r.PathValue("topic_id"), MaxChars: new(int32(1))})
	post, postErr := fetch(v, s.threads.GetPost)
	categories, err := s.categories(v)
	return render(v, "edit", "Edit", struct {
		Topic      *communityv1.Topic
		Post       *communityv1.Post
		Categories []*communityv1.Category
	}{thread.GetTopic(), post, categories}, threadErr, postErr, err)
}

// edit takes two calls for a topic, so it checks the second first: a refused form must not have saved its title.
func (s *site) edit(v *visit) (string, error) {
	if v.r.PostForm.Has("title") {
		var post communityv1.UpdatePostRequest
		if err := cmp.Or(bind(post.ProtoReflect(), v.r, v.r.PostForm), input.Tidy(&post), input.Validate(&post)); err != nil {
			return "", err
		}
		if _, err := submit(v, s.threads.UpdateTopic); err != nil {
			return "", err
		}
	}
	return simply(s.threads.UpdatePost, "", topicPath+"#post-{post_id}")(v)
}
