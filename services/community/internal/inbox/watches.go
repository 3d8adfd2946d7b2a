package inbox

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// The kinds of thing that can be watched.
const topics, categories, tags = "topics", "categories", "tags"

// watchRequest names a topic or a category.
type watchRequest interface {
	GetKind() string
	GetTarget() string
}

func (s *Service) GetWatch(ctx context.Context, req *communityv1.GetWatchRequest) (*communityv1.Watch, error) {
	id, err := s.findTarget(ctx, req)
	if err != nil {
		return nil, err
	}
	return s.watch(ctx, req, id)
}

func (s *Service) PutWatch(ctx context.Context, req *communityv1.PutWatchRequest) (*communityv1.Watch, error) {
	return s.setWatch(ctx, req, true)
}

func (s *Service) DeleteWatch(ctx context.Context, req *communityv1.DeleteWatchRequest) (*communityv1.Watch, error) {
	return s.setWatch(ctx, req, false)
}

func (s *Service) setWatch(ctx context.Context, req watchRequest, watching bool) (*communityv1.Watch, error) {
	id, err := s.findTarget(ctx, req)
	if err != nil {
		return nil, err
	}
	user := authz.CallerFrom(ctx).GetActorId()
	err = s.Writer.Personal(ctx, func(q *db.Queries) error {
		switch {
		case req.GetKind() == topics:
			return q.SetTopicWatch(ctx, db.SetTopicWatchParams{TopicID: id, UserID: user, Watching: watching})
		case req.GetKind() == tags && watching:
			return q.WatchTag(ctx, db.WatchTagParams(tagWatch(ctx, id)))
		case req.GetKind() == tags:
			return q.UnwatchTag(ctx, db.UnwatchTagParams(tagWatch(ctx, id)))
		case watching:
			return q.WatchCategory(ctx, id, user)
		default:
			return q.UnwatchCategory(ctx, id, user)
		}
	})
	if err != nil {
		return nil, err
	}
	return s.watch(ctx, req, id)
}

func (s *Service) watch(ctx context.Context, req watchRequest, id string) (*communityv1.Watch, error) {
	user := authz.CallerFrom(ctx).GetActorId()
	switch req.GetKind() {
	case categories:
		watching, err := s.DB.WatchesCategory(ctx, id, user)
		return &communityv1.Watch{Watching: watching}, err
	case tags:
		watching, err := s.DB.WatchesTag(ctx, tagWatch(ctx, id))
		return &communityv1.Watch{Watching: watching}, err
	}
	watching, err := s.DB.WatchesTopic(ctx, id, user)
	if err != nil {
		return nil, err
	}
	withNews, err := s.DB.ListPagesWithNews(ctx, user, []string{id})
	return &communityv1.Watch{Watching: watching, HasNews: len(withNews) > 0}, err
}

// findTarget returns the id of a topic or a category that the caller may see, or the name of a tag.
func (s *Service) findTarget(ctx context.Context, req watchRequest) (string, error) {
	switch req.GetKind() {
	case topics:
		row, err := access.Topic(ctx, s.DB, req.GetTarget())
		return row.Topic.ID, err
	case tags:
		return s.findTag(ctx, input.TidyTag(req.GetTarget()))
	}
	caller := authz.CallerFrom(ctx)
	if _, isID := caller.CategorySlug(req.GetTarget()); isID {
		return req.GetTarget(), nil
	}
	return caller.CategoryID(req.GetTarget())
}

// findTag also finds a tag that is no longer in use, if the caller still watches it.
func (s *Service) findTag(ctx context.Context, tag string) (string, error) {
	caller := authz.CallerFrom(ctx)
	found, err := s.DB.WatchesTag(ctx, tagWatch(ctx, tag))
	if err == nil && !found {
		found, err = s.DB.IsTagInUse(ctx, db.IsTagInUseParams{
			CommunityID: caller.CommunityID(), CategoryIDs: caller.CategoryIDs(), Tag: tag,
		})
	}
	if err == nil && !found {
		err = apierr.Missing("tag")
	}
	return tag, err
}

func tagWatch(ctx context.Context, tag string) db.WatchesTagParams {
	caller := authz.CallerFrom(ctx)
	return db.WatchesTagParams{CommunityID: caller.CommunityID(), Tag: tag, UserID: caller.GetActorId()}
}
