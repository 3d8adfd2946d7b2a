// Package notify decides who is told of what, and words it.
//
// It picks recipients without regard to what they may see. The view visible_notifications applies that
// whenever a notification is read or mailed, so a later change of permissions counts too.
package notify

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// The types of notification.
const (
	Reply             = "reply"
	Mention           = "mention"
	Solution          = "solution"
	Message           = "message"
	Topic             = "topic"
	ApprovalRequested = "approval_requested"
	ApprovalDecided   = "approval_decided"
	Flag              = "flag"
	Outdated          = "outdated"
	Duplicate         = "duplicate"
	KeyRevoked        = "key_revoked"
)

// gatherTime lets the notifications of one action, or of a quick series, share a mail.
const gatherTime = 3 * time.Second

// Schedule says when notifications are mailed.
type Schedule struct {
	// Enabled is false if no mail is sent.
	Enabled bool
	// DigestHour is in UTC.
	DigestHour int
}

// MailAt returns when to mail a notification that is made now, for an account's choice. It is nil for never.
func (s Schedule) MailAt(choice string) *time.Time {
	const day = 24 * time.Hour
	now := time.Now()
	switch {
	case s.Enabled && choice == "immediate":
		return new(now.Add(gatherTime))
	case s.Enabled && choice == "daily":
		hour := time.Duration(s.DigestHour) * time.Hour
		return new(now.Add(-hour).Truncate(day).Add(day + hour))
	default:
		return nil
	}
}

// Audience is those who get one type of notification. Ids that are not people's are ignored.
type Audience struct {
	Type string
	IDs  []string
}

// Send stores a notice, and notifies each audience of it, except the people whose own action it was.
// Someone in several audiences is told once, as one of the first. Sending a notice again tells only those who have not been told.
func (s Schedule) Send(ctx context.Context, q *db.Queries, notice db.PutNoticeParams, except []string, audiences ...Audience) (err error) {
	notice.ID = ""
	for _, audience := range audiences {
		recipients := slices.DeleteFunc(audience.IDs, func(id string) bool { return slices.Contains(except, id) })
		if len(recipients) == 0 {
			continue
		}
		if notice.ID == "" {
			notice.ID, err = putNotice(ctx, q, notice)
			if err != nil || notice.ID == "" {
				return err
			}
		}
		if err := s.Tell(ctx, q, notice.ID, Audience{audience.Type, recipients}); err != nil {
			return err
		}
	}
	return nil
}

// Tell notifies an audience of a notice that is stored. A revoked key does not wait for a digest.
func (s Schedule) Tell(ctx context.Context, q *db.Queries, noticeID string, audience Audience) error {
	dailyAt := s.MailAt("daily")
	if audience.Type == KeyRevoked {
		dailyAt = s.MailAt("immediate")
	}
	return q.Notify(ctx, db.NotifyParams{
		ID:          events.NewID(),
		NoticeID:    noticeID,
		Type:        audience.Type,
		UserIDs:     audience.IDs,
		ImmediateAt: s.MailAt("immediate"),
		DailyAt:     dailyAt,
	})
}

// putNotice returns no id if the notice's post or community has been deleted.
func putNotice(ctx context.Context, q *db.Queries, notice db.PutNoticeParams) (string, error) {
	notice.ID = events.NewID()
	id, err := q.PutNotice(ctx, notice)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return id, err
}

// Prune deletes old notifications, a few notices at a time, since one can have thousands.
func Prune(ctx context.Context, q *db.Queries) error {
	for {
		pruned, err := q.PruneNotices(ctx)
		if err != nil || pruned == 0 {
			return err
		}
	}
}
