package web

import (
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const articlePath = "/c/{community}/kb/{id}"

func (s *site) articleRoutes() {
	s.page("/c/{community}/kb", listing("articles", "Articles", s.articles.ListArticles))
	s.page(articlePath, s.articlePage)
	s.form(articlePath+"/delete", s.articlePage, rpcAction(s.articles.DeleteArticle, "The article is deleted.", "/c/{community}/kb"))
	s.pageWithForm(articlePath+"/edit", needs("moderator", s.articleEditor),
		rpcAction(s.articles.UpdateArticle, "The article is saved.", articlePath))
	// Not under /kb, where it would hide an article with that slug.
	s.pageWithForm("/c/{community}/new-article", needs("moderator", s.articleEditor), func(v *visit) (outcome, error) {
		article, err := submit(v, s.articles.CreateArticle)
		return outcome{Next: local(article.GetUrl()), Notice: succeeded("The article is published.")}, err
	})
}

func (s *site) articlePage(v *visit) error {
	article, err := fetch(v, s.articles.GetArticle)
	if article.GetOutdated() {
		v.markRead(article.GetId())
	}
	return render(v, "article", article.GetTitle(), article, err)
}

func (s *site) articleEditor(v *visit) (err error) {
	title := "New article"
	article := &communityv1.Article{}
	if v.r.PathValue("id") != "" {
		title = "Edit article"
		article, err = fetch(v, s.articles.GetArticle)
		if err != nil {
			return err
		}
	}
	categories, err := v.categories()
	return render(v, "article-editor", title, struct {
		*communityv1.Article
		Categories []*communityv1.Category
	}{article, categories}, err)
}
