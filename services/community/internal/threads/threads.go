// Package threads implements ThreadService: topics, replies and solutions.
package threads

import (
	"context"
	"fmt"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements ThreadService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Gate   *write.Gate
	Site   links.Site
}

// Publish is the [write.Publisher] of every draft, whether it was held or not.
func (s *Service) Publish(ctx context.Context, tx *write.Tx, id string, draft *draftsv1.Draft) (*draftsv1.Published, error) {
	switch draft.GetAction() {
	case write.CreateTopic:
		return s.publishTopic(ctx, tx, id, draft)
	case write.CreateReply:
		return s.publishReply(ctx, tx, id, draft)
	case write.MarkSolution:
		return s.publishSolution(ctx, tx, draft)
	default:
		return nil, fmt.Errorf("unknown action %q", draft.GetAction())
	}
}

// subject describes an opening post or a reply to an event's receivers.
func (s *Service) subject(caller authz.Caller, topic db.Topic, postID, content string) *eventsv1.Subject {
	url := s.Site.Reply(caller.CommunitySlug(), topic.Slug, postID)
	if postID == topic.ID {
		url = s.Site.Topic(caller.CommunitySlug(), topic.Slug)
	}
	category, _ := caller.CategorySlug(topic.CategoryID)
	return &eventsv1.Subject{Id: postID, TopicId: topic.ID, Title: topic.Title, Url: url, Content: content, Category: category}
}
