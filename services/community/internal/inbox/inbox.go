// Package inbox implements NotificationService: reading notifications, and watching.
package inbox

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/notify"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

const (
	maxCounted = 10_000
	// maxCountedForPage is as far as GetMe counts.
	maxCountedForPage = 21
)

// Service implements NotificationService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Site   links.Site
}

func (s *Service) ListNotifications(
	ctx context.Context, req *communityv1.ListNotificationsRequest,
) (*communityv1.ListNotificationsResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	query := db.ListNotificationsParams{UserID: authz.CallerFrom(ctx).GetActorId(), Before: uuid.Max.String(), RowLimit: page.Rows()}
	if req.GetCursor() != "" {
		query.Before = page.After.ID.String()
	}
	rows, err := s.DB.ListNotifications(ctx, query)
	if err != nil {
		return nil, err
	}
	// The index keeps unread ones apart from read ones, so the two are merged here.
	if !req.GetUnread() {
		query.Read = true
		read, err := s.DB.ListNotifications(ctx, query)
		if err != nil {
			return nil, err
		}
		rows = append(rows, read...)
		slices.SortFunc(rows, newestFirst)
		rows = slices.CompactFunc(rows, func(a, b db.ListNotificationsRow) bool { return newestFirst(a, b) == 0 })
	}
	list := &communityv1.ListNotificationsResponse{}
	list.Notifications, list.NextCursor = paging.Cut(page, rows, func(row db.ListNotificationsRow) (*communityv1.Notification, paging.Key) {
		return notify.Show(s.Site, row), paging.ByID(row.VisibleNotification.ID)
	})
	list.UnreadCount, err = s.DB.CountUnread(ctx, query.UserID, maxCounted)
	return list, err
}

func newestFirst(a, b db.ListNotificationsRow) int {
	return strings.Compare(b.VisibleNotification.ID, a.VisibleNotification.ID)
}

func (s *Service) MarkNotificationsRead(
	ctx context.Context, req *communityv1.MarkNotificationsReadRequest,
) (*communityv1.MarkNotificationsReadResponse, error) {
	if !req.GetAll() && len(req.GetIds()) == 0 && req.GetAbout() == "" {
		return nil, apierr.Invalid("ids", "must name at least one notification, unless `all` is true")
	}
	user := authz.CallerFrom(ctx).GetActorId()
	err := s.Writer.Personal(ctx, func(q *db.Queries) error {
		if req.GetAll() {
			return q.MarkAllRead(ctx, user)
		}
		if req.GetAbout() != "" {
			if err := q.MarkPageRead(ctx, req.GetAbout(), user); err != nil {
				return err
			}
		}
		return q.MarkRead(ctx, user, req.GetIds())
	})
	if err != nil {
		return nil, err
	}
	limit := int32(maxCounted)
	if req.GetAbout() != "" {
		limit = maxCountedForPage
	}
	unread, err := s.DB.CountUnread(ctx, user, limit)
	return &communityv1.MarkNotificationsReadResponse{UnreadCount: unread}, err
}
