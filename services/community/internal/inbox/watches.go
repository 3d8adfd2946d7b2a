package inbox

import (
	"context"

	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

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
		case isTopic(req):
			return q.SetTopicWatch(ctx, db.SetTopicWatchParams{TopicID: id, UserID: user, Watching: watching})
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
	if !isTopic(req) {
		watching, err := s.DB.WatchesCategory(ctx, id, user)
		return &communityv1.Watch{Watching: watching}, err
	}
	watching, err := s.DB.WatchesTopic(ctx, id, user)
	if err != nil {
		return nil, err
	}
	withNews, err := s.DB.ListPagesWithNews(ctx, user, []string{id})
	return &communityv1.Watch{Watching: watching, HasNews: len(withNews) > 0}, err
}

func isTopic(req watchRequest) bool { return req.GetKind() == "topics" }

// findTarget returns the id of a topic or a category that the caller may see.
func (s *Service) findTarget(ctx context.Context, req watchRequest) (string, error) {
	if isTopic(req) {
		row, err := access.Topic(ctx, s.DB, req.GetTarget())
		return row.Topic.ID, err
	}
	caller := authz.CallerFrom(ctx)
	if _, isID := caller.CategorySlug(req.GetTarget()); isID {
		return req.GetTarget(), nil
	}
	return caller.CategoryID(req.GetTarget())
}
