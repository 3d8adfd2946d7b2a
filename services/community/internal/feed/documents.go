package feed

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func documents(ctx context.Context, q *db.Queries, communityID string, ids []string) ([]*communityv1.Document, error) {
	posts, err := q.ListPostDocuments(ctx, communityID, ids)
	if err != nil {
		return nil, err
	}
	found := make([]*communityv1.Document, 0, len(ids))
	for _, post := range posts {
		found = append(found, postDocument(post))
	}
	if len(found) == len(ids) {
		return found, nil
	}
	articles, err := q.ListArticleDocuments(ctx, communityID, ids)
	for _, article := range articles {
		found = append(found, articleDocument(article))
	}
	return found, err
}

func postDocument(post db.ListPostDocumentsRow) *communityv1.Document {
	sourceType := "post"
	if post.ID == post.TopicID {
		sourceType = "topic"
	}
	if post.DeletedAt != nil {
		return &communityv1.Document{Id: post.ID, SourceType: sourceType, Deleted: true}
	}
	return &communityv1.Document{
		Id:          post.ID,
		SourceType:  sourceType,
		TopicId:     post.TopicID,
		Slug:        post.Slug,
		Title:       post.Title,
		Content:     post.Content,
		CategoryId:  post.CategoryID,
		AuthorId:    post.AuthorID,
		Author:      post.Author,
		AuthorKind:  post.AuthorKind,
		IsSolution:  nullable.OrZero(post.SolutionPostID) == post.ID,
		Solved:      post.SolutionPostID != nil,
		DuplicateOf: post.DuplicateOf,
		Tags:        post.Tags,
		CreatedAt:   timestamppb.New(post.CreatedAt),
	}
}

func articleDocument(row db.ListArticleDocumentsRow) *communityv1.Document {
	article := row.Article
	if article.DeletedAt != nil {
		return &communityv1.Document{Id: article.ID, SourceType: "kb", Deleted: true}
	}
	return &communityv1.Document{
		Id:         article.ID,
		SourceType: "kb",
		Slug:       article.Slug,
		Title:      article.Title,
		Content:    article.Content,
		CategoryId: nullable.OrZero(article.CategoryID),
		AuthorId:   article.AuthorID,
		Author:     row.Author,
		AuthorKind: row.AuthorKind,
		Tags:       article.Tags,
		CreatedAt:  timestamppb.New(article.CreatedAt),
	}
}
