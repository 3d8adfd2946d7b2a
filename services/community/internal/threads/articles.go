package threads

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// articleAsThread presents an article as a thread, so that an agent can read every search result with the same tool.
func (s *Service) articleAsThread(ctx context.Context, id string) (*communityv1.Thread, error) {
	row, err := access.Article(ctx, s.DB, id)
	if apierr.Is(err, apierr.NotFound) {
		return nil, apierr.Missing("topic")
	}
	if err != nil {
		return nil, err
	}
	caller := authz.CallerFrom(ctx)
	article := row.Article
	topic := db.Topic{
		ID:             article.ID,
		CategoryID:     nullable.OrZero(article.CategoryID),
		AuthorID:       article.AuthorID,
		Slug:           article.Slug,
		Title:          article.Title,
		Locked:         true,
		CreatedAt:      article.CreatedAt,
		LastActivityAt: article.UpdatedAt,
	}
	post := db.Post{ID: article.ID, AuthorID: article.AuthorID, Content: article.Content, CreatedAt: article.CreatedAt}
	if article.UpdatedAt.After(article.CreatedAt) {
		post.EditedAt = &article.UpdatedAt
	}
	thread := &communityv1.Thread{
		Topic: s.showTopic(caller, topic, row.Author),
		Posts: []*communityv1.Post{showPost(topic, db.ListPostsByIDRow{Post: post, Author: row.Author, AuthorKind: row.AuthorKind})},
	}
	thread.Topic.Url = s.Site.Article(caller.CommunitySlug(), article.Slug)
	return thread, addStandings(ctx, s.DB, thread.GetPosts())
}
