package notify

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/text/mentions"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

var outcomes = []string{eventtype.ApprovalApplied, eventtype.ApprovalRejected, eventtype.ApprovalFailed, eventtype.ApprovalExpired}

// Notifier turns events into notifications, away from the request that caused them. An import makes no such events.
type Notifier struct {
	DB       *db.Queries
	Schedule Schedule
}

// Handle is idempotent.
func (n Notifier) Handle(ctx context.Context, event *eventsv1.Event) (err error) {
	switch event.GetType() {
	case eventtype.TopicCreated, eventtype.ReplyCreated, eventtype.TopicUpdated, eventtype.ReplyUpdated:
		err = n.posted(ctx, event)
		if err == nil && event.GetDetails()["duplicate_of"] != "" {
			err = n.tellWatchers(ctx, event, Duplicate)
		}
	case eventtype.SolutionMarked:
		err = n.tellWatchers(ctx, event, Solution)
	case eventtype.FlagCreated:
		err = n.flagged(ctx, event)
	case eventtype.FlagResolved:
		err = n.DB.MarkNoticeRead(ctx, event.GetSubject().GetId(), eventtype.FlagCreated)
	case eventtype.ApprovalRequested:
		err = n.held(ctx, event)
	default:
		err = n.decided(ctx, event)
	}
	if errors.Is(err, pgx.ErrNoRows) { // What the event is about has been deleted since.
		return nil
	}
	return err
}

func noticeOf(event *eventsv1.Event) db.PutNoticeParams {
	subject := event.GetSubject()
	return db.PutNoticeParams{
		CommunityID: event.GetCommunityId(),
		Event:       event.GetType(),
		SubjectID:   subject.GetId(),
		PageID:      subject.GetId(),
		ActorID:     nullable.IfSet(event.GetCause().GetActor().GetId()),
		TopicID:     nullable.IfSet(subject.GetTopicId()),
		CreatedAt:   event.GetTime().AsTime(),
	}
}

// responsibleFor lists the people whose own action an event is: its actor or that agent's owner, and its approver.
func responsibleFor(event *eventsv1.Event) []string {
	cause := event.GetCause()
	return []string{cmp.Or(cause.GetActor().GetOwnerId(), cause.GetActor().GetId()), cause.GetApprovedBy().GetId()}
}

// posted handles an edit too, which adds those whom it mentions to the post's own notice.
func (n Notifier) posted(ctx context.Context, event *eventsv1.Event) error {
	row, err := n.DB.GetPost(ctx, event.GetCommunityId(), event.GetSubject().GetId())
	if err != nil {
		return err
	}
	post := row.Post
	notice := noticeOf(event)
	notice.PageID = post.TopicID
	notice.ActorID = &post.AuthorID
	notice.Event = eventtype.ReplyCreated
	if post.ID == post.TopicID {
		notice.Event = eventtype.TopicCreated
	}
	mentioned := Audience{Type: Mention}
	if handles := mentions.In(post.Content); len(handles) > 0 && isRecent(event, post) {
		mentioned.IDs, err = n.DB.ListMembersByHandle(ctx, post.CommunityID, handles)
		if err != nil {
			return err
		}
	}
	except := responsibleFor(event)
	if post.AuthorID != event.GetCause().GetActor().GetId() {
		author, err := n.DB.GetPrincipal(ctx, post.AuthorID)
		if err != nil {
			return err
		}
		except = append(except, author)
	}
	watchers, err := n.watchers(ctx, event, row)
	if err != nil {
		return err
	}
	return n.Schedule.Send(ctx, n.DB, notice, except, mentioned, watchers)
}

// watchers includes those of a tag that is added to a recent topic.
func (n Notifier) watchers(ctx context.Context, event *eventsv1.Event, row db.GetPostRow) (Audience, error) {
	topic, at := row.Topic, row.Post.CreatedAt
	if event.GetType() == eventtype.ReplyCreated {
		ids, err := n.DB.ListTopicWatchers(ctx, topic.ID, at)
		return Audience{Reply, ids}, err
	}
	isNew := event.GetType() == eventtype.TopicCreated
	isRetagged := event.GetDetails()["tags"] != "" && isRecent(event, row.Post)
	var ofCategory, ofTags []string
	var err error
	if isNew {
		ofCategory, err = n.DB.ListCategoryWatchers(ctx, topic.CategoryID, at)
	}
	if err == nil && (isNew || isRetagged) && len(topic.Tags) > 0 {
		ofTags, err = n.DB.ListTagWatchers(ctx, db.ListTagWatchersParams{CommunityID: topic.CommunityID, Tags: topic.Tags, At: at})
	}
	return Audience{Topic, append(ofCategory, ofTags...)}, err
}

// isRecent keeps an edit of an old or imported post from notifying whoever it has always named.
func isRecent(event *eventsv1.Event, post db.Post) bool {
	return event.GetTime().AsTime().Sub(post.CreatedAt) < 30*24*time.Hour
}

// tellWatchers reaches the asker, and a solution's author, as watchers.
func (n Notifier) tellWatchers(ctx context.Context, event *eventsv1.Event, kind string) error {
	notice := noticeOf(event)
	notice.PageID = event.GetSubject().GetTopicId()
	watchers, err := n.DB.ListTopicWatchers(ctx, notice.PageID, notice.CreatedAt)
	if err != nil {
		return err
	}
	return n.Schedule.Send(ctx, n.DB, notice, responsibleFor(event), Audience{kind, watchers})
}

func (n Notifier) flagged(ctx context.Context, event *eventsv1.Event) error {
	open, err := n.DB.IsFlagOpen(ctx, event.GetCommunityId(), event.GetSubject().GetId())
	if err != nil || !open {
		return err
	}
	moderators, err := n.DB.ListModerators(ctx, event.GetCommunityId())
	if err != nil {
		return err
	}
	notice := noticeOf(event)
	notice.Title = "Flagged " + event.GetDetails()["target_type"] + ": " + event.GetSubject().GetTitle()
	return n.Schedule.Send(ctx, n.DB, notice, responsibleFor(event), Audience{Flag, moderators})
}

// held tells an agent's owner if they can decide it, and otherwise the moderators.
func (n Notifier) held(ctx context.Context, event *eventsv1.Event) error {
	notice, err := n.approvalNotice(ctx, event)
	if err != nil {
		return err
	}
	isDecided, err := n.DB.HasNotice(ctx, notice.SubjectID, outcomes)
	if err != nil || isDecided {
		return err
	}
	community, err := n.DB.GetCommunity(ctx, notice.CommunityID)
	if err != nil {
		return err
	}
	requester := event.GetCause().GetActor()
	deciders := Audience{ApprovalRequested, []string{requester.GetOwnerId()}}
	if requester.OwnerId == nil || community.PersonalAgents != "self_approved" {
		deciders.IDs, err = n.DB.ListModerators(ctx, notice.CommunityID)
		if err != nil {
			return err
		}
	}
	return n.Schedule.Send(ctx, n.DB, notice, nil, deciders)
}

// decided always stores its notice, by which a late request is known to be decided.
func (n Notifier) decided(ctx context.Context, event *eventsv1.Event) error {
	notice, err := n.approvalNotice(ctx, event)
	if err != nil {
		return err
	}
	decider := cmp.Or(event.GetCause().GetApprovedBy(), event.GetCause().GetActor()).GetId()
	notice.ActorID = nullable.IfSet(decider)
	if _, err := putNotice(ctx, n.DB, notice); err != nil {
		return err
	}
	// The approver may have changed the title to take something out of it.
	if err := n.DB.RetitleNotices(ctx, notice.Title, notice.SubjectID); err != nil {
		return err
	}
	if err := n.DB.MarkNoticeRead(ctx, notice.SubjectID, eventtype.ApprovalRequested); err != nil {
		return err
	}
	return n.Schedule.Send(ctx, n.DB, notice, []string{decider}, Audience{ApprovalDecided, []string{*notice.RequesterID}})
}

func (n Notifier) approvalNotice(ctx context.Context, event *eventsv1.Event) (db.PutNoticeParams, error) {
	notice := noticeOf(event)
	if notice.TopicID == nil {
		notice.Title = event.GetSubject().GetTitle()
		notice.Category = event.GetSubject().GetCategory()
	}
	requester, err := n.DB.GetPrincipal(ctx, event.GetDetails()["requester_id"])
	notice.RequesterID = &requester
	return notice, err
}
