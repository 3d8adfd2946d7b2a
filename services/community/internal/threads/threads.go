// Package threads implements ThreadService: topics, replies and solutions.
package threads

import (
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/gate"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// These are the scopes of CreateTopic, CreateReply and MarkSolution, for the writes that do the work of one of them.
const (
	topicScope    = "topic:create"
	replyScope    = "reply:create"
	solutionScope = "solution:mark"
)

// Service implements ThreadService.
type Service struct {
	DB        *db.Queries
	Writer    *write.Writer
	Gate      *gate.Gate
	Approvals approvalsv1.ApprovalServiceClient
	Holds     approvalsv1.HoldServiceClient
	Site      links.Site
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
