// Package threads implements ThreadService: topics, replies and solutions.
package threads

import (
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/gate"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements ThreadService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Gate   *gate.Gate
	Site   links.Site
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
