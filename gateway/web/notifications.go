package web

import (
	"net/http"
	"strconv"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const (
	notificationsPath = "/notifications"
	maxUnreadShown    = 20
)

func (s *site) notificationRoutes() {
	s.pageWithForm(notificationsPath, listing("notifications", "Notifications", s.notifications.ListNotifications),
		rpcAction(s.notifications.MarkNotificationsRead, "They are marked as read.", notificationsPath))

	const watchPath = "/c/{community}/watches/{kind}/{target}"
	s.form(watchPath, s.topicsPage, func(v *visit) (outcome, error) {
		_, err := submit(v, s.notifications.PutWatch)
		return outcome{Next: local(v.Param("next")), Notice: succeeded("You are watching it, and will be notified.")}, err
	})
	s.form(watchPath+"/stop", s.topicsPage, func(v *visit) (outcome, error) {
		_, err := submit(v, s.notifications.DeleteWatch)
		return outcome{Next: local(v.Param("next")), Notice: succeeded("You are no longer watching it.")}, err
	})
}

// Unread is the header's count, or "" if there is nothing unread.
func (v *visit) Unread() string {
	switch count := v.Me.GetUnreadCount(); {
	case count == 0:
		return ""
	case count > maxUnreadShown:
		return strconv.Itoa(maxUnreadShown) + "+"
	default:
		return strconv.Itoa(int(count))
	}
}

// markRead marks the notifications about what a page shows. The page is worth showing even if that fails.
func (v *visit) markRead(about string) {
	if v.Me.GetUnreadCount() == 0 || v.r.Method != http.MethodGet {
		return
	}
	marked, err := v.site.notifications.MarkNotificationsRead(v.ctx, &communityv1.MarkNotificationsReadRequest{About: about})
	if err == nil {
		v.Me.UnreadCount = &marked.UnreadCount
	}
}

// watchButton is what the template "watch" takes.
type watchButton struct {
	*communityv1.Watch
	Action, Next, Noun string
}

// watchButton returns nil for a visitor who cannot watch, or if the call fails.
func (v *visit) watchButton(kind, target, noun string) *watchButton {
	if v.Me == nil || v.Community.GetBan() != nil || target == "" {
		return nil
	}
	watch, err := v.site.notifications.GetWatch(v.ctx, &communityv1.GetWatchRequest{Community: v.slug(), Kind: kind, Target: target})
	if err != nil {
		return nil
	}
	return &watchButton{Watch: watch, Action: v.In("watches", kind, target), Next: v.Here(), Noun: noun}
}
