package notify

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// Show words a notification, for the inbox and for mail alike.
func Show(site links.Site, row db.ListNotificationsRow) *communityv1.Notification {
	n := row.VisibleNotification
	shown := &communityv1.Notification{
		Id:            n.ID,
		Type:          n.Type,
		Community:     n.CommunitySlug,
		CommunityName: n.CommunityName,
		Title:         n.Title,
		Summary:       summary(n, nullable.OrZero(row.ActorLabel)),
		Url:           url(site, n),
		Read:          n.Read,
		CreatedAt:     timestamppb.New(n.CreatedAt),
	}
	if row.ActorLabel != nil {
		shown.Actor = &eventsv1.Actor{Id: *n.ActorID, Kind: *row.ActorKind, Name: *row.ActorLabel, OwnerId: row.ActorOwnerID}
	}
	return shown
}

var (
	summariesByType = map[string]string{
		Reply:             " replied",
		Mention:           "'s post mentions you",
		Solution:          " accepted a solution",
		Message:           " sent you a message",
		Topic:             " asked",
		ApprovalRequested: " is waiting for approval",
		Flag:              " raised a flag",
		Duplicate:         " closed it as a duplicate",
		KeyRevoked:        "It was published in a post, so Hamlet revoked it",
		Outdated:          " marked an answer as outdated",
	}
	summariesByOutcome = map[string]string{
		eventtype.ApprovalApplied:  " approved what your agent wrote",
		eventtype.ApprovalRejected: " rejected what your agent wrote",
		eventtype.ApprovalFailed:   " approved what your agent wrote, but it could not be published",
		eventtype.ApprovalExpired:  "What your agent wrote expired before anyone decided",
	}
)

func summary(n db.VisibleNotification, actor string) string {
	if n.Type == ApprovalDecided {
		return actor + summariesByOutcome[n.Event]
	}
	return actor + summariesByType[n.Type]
}

func url(site links.Site, n db.VisibleNotification) string {
	switch {
	case n.Type == Message:
		return site.Conversation(n.CommunitySlug, n.PageID)
	case n.Type == KeyRevoked && n.CommunitySlug == "":
		return site.Keys()
	case n.Type == KeyRevoked && n.RequesterID != nil:
		return site.Connect(n.CommunitySlug)
	case n.Type == KeyRevoked:
		return site.Community(n.CommunitySlug) + "/admin/agents"
	case n.Type == Flag:
		return site.Flags(n.CommunitySlug)
	case n.Type == ApprovalRequested || n.Type == ApprovalDecided:
		return site.Approval(n.CommunitySlug, n.SubjectID)
	case n.TopicSlug == "":
		return site.Article(n.CommunitySlug, n.SubjectID)
	case n.SubjectID == n.PageID:
		return site.Topic(n.CommunitySlug, n.TopicSlug)
	default:
		return site.Reply(n.CommunitySlug, n.TopicSlug, n.SubjectID)
	}
}
