package access

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// Topic finds a topic that the caller may see, by its id, slug or URL.
func Topic(ctx context.Context, q *db.Queries, idOrSlug string) (db.GetTopicRow, error) {
	caller := authz.CallerFrom(ctx)
	idOrSlug = links.TopicIn(caller.CommunitySlug(), idOrSlug)
	row, err := findByName(ctx, q, idOrSlug, func(name string) (db.GetTopicRow, error) {
		return q.GetTopic(ctx, db.GetTopicParams{CommunityID: caller.CommunityID(), ID: asID(name), Slug: name})
	})
	return row, unlessHidden(caller, row.Topic, "topic", err)
}

// TopicID returns the id of a topic that is given by its id, slug or URL. It takes an id on trust.
func TopicID(ctx context.Context, q *db.Queries, idOrSlug string) (string, error) {
	if id := asID(idOrSlug); id != nil {
		return *id, nil
	}
	row, err := Topic(ctx, q, idOrSlug)
	return row.Topic.ID, err
}

// Post finds an opening post or a reply that the caller may see.
func Post(ctx context.Context, q *db.Queries, id string) (db.GetPostRow, error) {
	caller := authz.CallerFrom(ctx)
	row, err := q.GetPost(ctx, caller.CommunityID(), id)
	return row, unlessHidden(caller, row.Topic, "post", err)
}

// Article finds an article that the caller may see, by its id, slug or URL.
func Article(ctx context.Context, q *db.Queries, idOrSlug string) (db.GetArticleRow, error) {
	caller := authz.CallerFrom(ctx)
	idOrSlug = links.ArticleIn(caller.CommunitySlug(), idOrSlug)
	row, err := findByName(ctx, q, idOrSlug, func(name string) (db.GetArticleRow, error) {
		return q.GetArticle(ctx, db.GetArticleParams{
			CommunityID: caller.CommunityID(), CategoryIDs: caller.CategoryIDs(), ID: asID(name), Slug: name,
		})
	})
	return row, database.OrMissing(err, "article")
}

// findByName also finds what had a slug before it was redacted, and what was imported by its source and its id there.
func findByName[Row any](ctx context.Context, q *db.Queries, idOrSlug string, get func(idOrSlug string) (Row, error)) (Row, error) {
	row, err := get(idOrSlug)
	if !errors.Is(err, pgx.ErrNoRows) || asID(idOrSlug) != nil {
		return row, err
	}
	ids, lookupErr := q.FindByOtherName(ctx, authz.CallerFrom(ctx).CommunityID(), idOrSlug)
	for _, id := range ids { // A topic and an article may have had the same one.
		if row, err = get(id); !errors.Is(err, pgx.ErrNoRows) {
			break
		}
	}
	return row, cmp.Or(lookupErr, err)
}

// Text is a post, or an article, which has no topic.
type Text struct {
	ID, AuthorID string
	TopicID      *string
}

// PostOrArticle finds either by its id.
func PostOrArticle(ctx context.Context, q *db.Queries, id string) (Text, error) {
	row, err := Post(ctx, q, id)
	if !apierr.Is(err, apierr.NotFound) {
		return Text{ID: row.Post.ID, AuthorID: row.Post.AuthorID, TopicID: &row.Topic.ID}, err
	}
	article, articleErr := Article(ctx, q, id)
	if apierr.Is(articleErr, apierr.NotFound) {
		return Text{}, err
	}
	return Text{ID: article.Article.ID, AuthorID: article.Article.AuthorID}, articleErr
}

func unlessHidden(caller authz.Caller, topic db.Topic, noun string, err error) error {
	if _, visible := caller.CategorySlug(topic.CategoryID); err == nil && !visible {
		return apierr.Missing(noun)
	}
	return database.OrMissing(err, noun)
}

// asID is nil for a slug, since no slug is shaped like an id.
func asID(idOrSlug string) *string {
	if uuid.Validate(idOrSlug) != nil {
		return nil
	}
	return new(uuid.MustParse(idOrSlug).String())
}

// ControlsAuthor reports whether the caller is this author, owns this author as a personal agent, or is a moderator.
func ControlsAuthor(ctx context.Context, q *db.Queries, authorID string) (bool, error) {
	caller := authz.CallerFrom(ctx)
	switch {
	case caller.GetActorId() == authorID || caller.AtLeast(authz.Moderator):
		return true, nil
	case caller.GetOwnsAgents():
		return q.IsOwnerOf(ctx, authorID, caller.GetActorId())
	default:
		return false, nil
	}
}

// CheckControls is `forbidden`, with the message, unless [ControlsAuthor] is true.
func CheckControls(ctx context.Context, q *db.Queries, authorID, message string) error {
	controls, err := ControlsAuthor(ctx, q, authorID)
	if err == nil && !controls {
		return apierr.New(apierr.Forbidden, "%s", message)
	}
	return err
}
