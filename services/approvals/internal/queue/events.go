package queue

import (
	"cmp"
	"context"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/text/secrets"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

var eventOfStatus = map[string]string{
	approved: eventtype.ApprovalApproved,
	rejected: eventtype.ApprovalRejected,
	applied:  eventtype.ApprovalApplied,
	failed:   eventtype.ApprovalFailed,
}

// event builds an event about an approval. Its cause is the held call, unless the caller replaces it.
func (s *Service) event(h held, eventType string) *eventsv1.Event {
	cause := proto.CloneOf(h.cause)
	if h.Status != rejected {
		cause.ApprovedBy = h.decidedBy()
	}
	title, content := h.threadTitle(), h.final().GetContent()
	if h.HasSecrets && h.Status != applied { // Where one secret was found there may be others, so all the content is left out.
		title, content = secrets.MaskerOfDraft(h.draft).Mask(title), ""
	}
	return &eventsv1.Event{
		Id:          events.NewID(),
		Type:        eventType,
		Time:        timestamppb.Now(),
		CommunityId: h.CommunityID,
		Community:   h.CommunitySlug,
		Cause:       cause,
		Subject: &eventsv1.Subject{
			Id:         h.ID,
			Title:      title,
			Url:        s.Site.Approval(h.CommunitySlug, h.ID),
			Content:    content,
			TopicId:    h.draft.GetTopicId(),
			PostId:     h.draft.GetPostId(),
			Category:   cmp.Or(h.final().GetCategory(), h.Category),
			Restricted: h.Restricted,
			Erased:     h.ErasedAt != nil,
		},
		Details: map[string]string{"write": h.draft.GetAction(), "requester_id": h.RequesterID},
	}
}

// decisionEvent has whoever decided as its cause. It also records the held call's request id, so that a search by that id finds it.
func (s *Service) decisionEvent(ctx context.Context, h held) *eventsv1.Event {
	event := s.event(h, eventOfStatus[h.Status])
	event.Cause = events.CauseOf(ctx)
	event.FollowsRequestId = h.cause.GetRequestId()
	if h.Status == approved {
		event.Details["edited"] = strconv.FormatBool(h.edited != nil)
	}
	return event
}

// releaseEvent asks the community service to publish an approved write.
func (s *Service) releaseEvent(h held) *eventsv1.Event {
	event := s.event(h, eventtype.WriteReleased)
	event.Subject = &eventsv1.Subject{Id: h.ID, PostId: h.draft.GetPostId()}
	event.Step = &eventsv1.Event_Release{Release: &eventsv1.Release{Draft: h.final(), Edited: h.edited != nil}}
	return event
}

func (s *Service) expiryEvent(h held) *eventsv1.Event {
	event := s.event(h, eventtype.ApprovalExpired)
	event.Cause = &eventsv1.Cause{Transport: string(origin.System), RequestId: h.cause.GetRequestId()}
	return event
}
