// Package articles implements ArticleService: a community's knowledge base.
package articles

import (
	"context"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/slugs"
	"github.com/hamlet/hamlet/services/community/internal/standings"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements ArticleService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Site   links.Site
}

func (s *Service) CreateArticle(ctx context.Context, req *communityv1.CreateArticleRequest) (*communityv1.Article, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Article, error) {
		categoryID, err := optionalCategory(tx.Caller, req.GetCategory())
		if err != nil {
			return nil, err
		}
		unused, err := slugs.ForArticles(ctx, tx, req.GetTitle())
		if err != nil {
			return nil, err
		}
		id := events.NewID()
		err = tx.InsertArticle(ctx, db.InsertArticleParams{
			ID:          id,
			CommunityID: tx.Caller.CommunityID(),
			CategoryID:  categoryID,
			AuthorID:    tx.Caller.GetActorId(),
			Slug:        unused[0],
			Title:       req.GetTitle(),
			Content:     req.GetContent(),
			Tags:        write.Distinct(req.GetTags()),
			Version:     tx.Version(),
		})
		if err != nil {
			return nil, err
		}
		article, err := s.get(ctx, tx.Queries, id)
		if err != nil {
			return nil, err
		}
		tx.Publishes(article.GetTags()...)
		tx.Announce(ctx, eventtype.ArticleCreated, subject(article), nil)
		return article, nil
	})
}

func (s *Service) GetArticle(ctx context.Context, req *communityv1.GetArticleRequest) (*communityv1.Article, error) {
	return s.get(ctx, s.DB, req.GetId())
}

func (s *Service) ListArticles(ctx context.Context, req *communityv1.ListArticlesRequest) (*communityv1.ListArticlesResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	caller := authz.CallerFrom(ctx)
	categoryIDs, err := caller.FilterCategoryIDs(req.GetCategory())
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.ListArticles(ctx, db.ListArticlesParams{
		CommunityID:   caller.CommunityID(),
		CategoryIDs:   categoryIDs,
		Uncategorised: req.GetCategory() == "",
		Tag:           req.GetTag(),
		After:         page.After.Text,
		RowLimit:      page.Rows(),
	})
	if err != nil {
		return nil, err
	}
	list, next := paging.Cut(page, rows, func(row db.ListArticlesRow) (*communityv1.Article, paging.Key) {
		return s.show(caller, db.Article{
			ID:         row.ID,
			CategoryID: row.CategoryID,
			AuthorID:   row.AuthorID,
			Slug:       row.Slug,
			Title:      row.Title,
			Tags:       row.Tags,
			CreatedAt:  row.CreatedAt,
			UpdatedAt:  row.UpdatedAt,
		}, row.Author, row.EditedIn), paging.Key{Text: row.Slug}
	})
	return &communityv1.ListArticlesResponse{Articles: list, NextCursor: next}, addStandings(ctx, s.DB, list...)
}

func (s *Service) UpdateArticle(ctx context.Context, req *communityv1.UpdateArticleRequest) (*communityv1.Article, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Article, error) {
		article, err := s.get(ctx, tx.Queries, req.GetId())
		if err != nil {
			return nil, err
		}
		if err := etag.Check(req.GetVersion(), article.GetVersion()); err != nil {
			return nil, err
		}
		title := article.GetTitle()
		content := article.GetContent()
		category := article.GetCategory().GetValue()
		tags := article.GetTags()
		changes := write.Details{}
		write.SetTags(changes, &tags, req.GetTags(), req.GetUpdateMask())
		write.SetText(changes, "title", &title, req.Title)
		write.SetText(changes, "content", &content, req.Content)
		write.Set(changes, "category", &category, req.Category)
		categoryID, err := optionalCategory(tx.Caller, category)
		if err != nil {
			return nil, err
		}
		if len(changes) == 0 {
			return article, tx.Unchanged()
		}
		err = tx.UpdateArticle(ctx, db.UpdateArticleParams{
			CommunityID: tx.Caller.CommunityID(),
			ID:          article.GetId(),
			EditorID:    tx.Caller.GetActorId(),
			Title:       title,
			Content:     content,
			Tags:        tags,
			CategoryID:  categoryID,
			Version:     tx.Version(),
		})
		if err != nil {
			return nil, err
		}
		article, err = s.get(ctx, tx.Queries, article.GetId())
		if err != nil {
			return nil, err
		}
		tx.Publishes(article.GetTags()...)
		tx.Announce(ctx, eventtype.ArticleUpdated, subject(article), changes)
		return article, nil
	})
}

func (s *Service) DeleteArticle(ctx context.Context, req *communityv1.DeleteArticleRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		article, err := s.get(ctx, tx.Queries, req.GetId())
		if err != nil {
			return err
		}
		// The event must not contain the deleted text.
		article.Title = erasure.Title
		article.Content = nil
		article.Url = links.WithID(article.GetUrl(), article.GetId())
		tx.Announce(ctx, eventtype.ArticleDeleted, subject(article), nil)
		return tx.DeleteArticle(ctx, db.DeleteArticleParams{
			CommunityID: tx.Caller.CommunityID(),
			ID:          article.GetId(),
			Version:     tx.Version(),
		})
	})
}

func (s *Service) get(ctx context.Context, q *db.Queries, idOrSlug string) (*communityv1.Article, error) {
	row, err := access.Article(ctx, q, idOrSlug)
	if err != nil {
		return nil, err
	}
	article := s.show(authz.CallerFrom(ctx), row.Article, row.Author, row.EditedIn)
	return article, addStandings(ctx, q, article)
}

func addStandings(ctx context.Context, q *db.Queries, articles ...*communityv1.Article) error {
	ids := make([]string, len(articles))
	for i, article := range articles {
		ids[i] = article.GetId()
	}
	byID, err := standings.Load(ctx, q, ids...)
	caller := authz.CallerFrom(ctx)
	for _, article := range articles {
		standing := standings.Show(byID[article.GetId()], caller.GetActorId() == article.GetAuthorId() || caller.AtLeast(authz.Moderator))
		article.HelpfulCount = standing.GetHelpfulCount()
		article.Outdated = standing.GetOutdated()
		article.OutdatedNote = standing.GetOutdatedNote()
		article.ConfirmedAt = standing.GetConfirmedAt()
		article.MyRating = standing.MyRating
	}
	return err
}

func optionalCategory(caller authz.Caller, slug string) (*string, error) {
	if slug == "" {
		return nil, nil
	}
	id, err := caller.CategoryID(slug)
	return &id, err
}

// show derives `version` from editedIn, the content version of the last edit, because lists do not load the content.
func (s *Service) show(caller authz.Caller, article db.Article, author string, editedIn int64) *communityv1.Article {
	category, _ := caller.CategorySlug(nullable.OrZero(article.CategoryID))
	return &communityv1.Article{
		Id:        article.ID,
		Slug:      article.Slug,
		Title:     article.Title,
		Content:   nullable.IfSet(article.Content),
		Category:  nullable.String(nullable.IfSet(category)),
		Tags:      article.Tags,
		Author:    author,
		AuthorId:  article.AuthorID,
		Url:       s.Site.Article(caller.CommunitySlug(), article.Slug),
		CreatedAt: timestamppb.New(article.CreatedAt),
		UpdatedAt: timestamppb.New(article.UpdatedAt),
		Version:   etag.Of(article.ID, strconv.FormatInt(editedIn, 10), strings.Join(article.Tags, " ")),
	}
}

func subject(article *communityv1.Article) *eventsv1.Subject {
	return &eventsv1.Subject{
		Id:       article.GetId(),
		Title:    article.GetTitle(),
		Url:      article.GetUrl(),
		Content:  article.GetContent(),
		Category: article.GetCategory().GetValue(),
	}
}
