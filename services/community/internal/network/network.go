// Package network implements NetworkService: one API across all the communities that opt in to the network.
package network

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/gate"
	"github.com/hamlet/hamlet/services/community/internal/questions"
)

// Threads reads threads as the community's own API shows them. It is an interface because no feature imports another.
type Threads interface {
	GetTopic(context.Context, *communityv1.GetTopicRequest) (*communityv1.Thread, error)
}

// Service implements NetworkService.
type Service struct {
	DB        *db.Queries
	Site      links.Site
	Gate      *gate.Gate
	Threads   Threads
	Questions *questions.Service
}

var errNoThread = apierr.New(apierr.NotFound, "The network has no thread with this id.")

// maskNotFound maps every not-found error to errNoThread, so that a hidden thread looks the same as a missing one.
func maskNotFound(err error) error {
	if errors.Is(err, pgx.ErrNoRows) || apierr.Is(err, apierr.NotFound) {
		return errNoThread
	}
	return err
}

// enter returns a context whose caller has network access to the community of a topic or an article.
func (s *Service) enter(ctx context.Context, id string) (context.Context, error) {
	slug, err := s.DB.FindCommunityOfThread(ctx, id)
	if err != nil {
		return nil, maskNotFound(err)
	}
	caller, err := access.EnterOnNetwork(ctx, s.DB, slug)
	if err == nil && !caller.GetCommunity().GetVisible() {
		err = errNoThread
	}
	return authz.WithCaller(ctx, caller), err
}

// question is like [Service.enter], but the id must be that of a topic in an unrestricted category.
func (s *Service) question(ctx context.Context, id string) (context.Context, db.Topic, error) {
	ctx, err := s.enter(ctx, id)
	if err != nil {
		return nil, db.Topic{}, err
	}
	row, err := access.Topic(ctx, s.DB, id)
	return ctx, row.Topic, maskNotFound(err)
}

func (s *Service) GetThread(ctx context.Context, req *communityv1.GetThreadRequest) (*communityv1.Thread, error) {
	ctx, err := s.enter(ctx, req.GetId())
	if err != nil {
		return nil, err
	}
	thread, err := s.Threads.GetTopic(ctx, &communityv1.GetTopicRequest{
		TopicId:  req.GetId(),
		MaxChars: req.MaxChars,
		Cursor:   req.GetCursor(),
	})
	return thread, maskNotFound(err)
}
