package mailer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/services/community/internal/admission"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/notify"
	"github.com/hamlet/hamlet/services/community/internal/secret"
	"github.com/hamlet/hamlet/services/community/internal/users"
)

const (
	maxListed    = 30
	ignoreAdvice = "If you did not ask for this, ignore it, and nothing will change."
)

// compose returns nil if the mail is no longer called for. It notes in finished the notifications that it has dealt with.
func (s *Service) compose(ctx context.Context, queued db.Mail, finished *db.FinishMailParams) (*letter, error) {
	if queued.InviteID != nil {
		return s.invitation(ctx, queued)
	}
	row, err := s.DB.GetUser(ctx, *queued.UserID)
	user := row.User
	switch {
	case err != nil:
		return nil, err
	case queued.Kind == "notifications":
		return s.notifications(ctx, user, queued, finished)
	case queued.Kind == "address_changed":
		return &letter{
			ID: queued.ID, To: queued.Address, Subject: "Your Hamlet account has a new address",
			Opening: "Your account at " + string(s.Site) + " no longer has this address.",
			Closing: "If you did not change it, tell whoever runs that site at once.",
		}, nil
	case user.DeactivatedAt != nil:
		return nil, nil
	default:
		return s.accountLink(ctx, user, queued)
	}
}

// accountLink has nothing that the account's holder wrote, since the address may be a stranger's.
func (s *Service) accountLink(ctx context.Context, user db.User, queued db.Mail) (*letter, error) {
	link, err := users.NewLink(ctx, s.DB, queued.Kind, user.ID, queued.Address)
	l := &letter{ID: events.NewID(), To: queued.Address, Closing: ignoreAdvice}
	l.undo = func(ctx context.Context) error { return s.DB.DeleteAccountLink(ctx, secret.Hash(link.Token)) }
	if queued.Kind == users.PasswordReset {
		l.Subject = "Reset your Hamlet password"
		l.Opening = "Someone asked to reset the password of your account. This link works once, within an hour."
		l.Items = []item{{Title: "Choose a new password", URL: s.Site.PasswordReset(link.Token)}}
	} else {
		l.Subject = "Confirm your address for Hamlet"
		l.Opening = "Someone gave this address for their account. If that was you, confirm it within a day."
		l.Items = []item{{Title: "Confirm this address", URL: s.Site.Verification(link.Token)}}
	}
	return l, err
}

func (s *Service) invitation(ctx context.Context, queued db.Mail) (*letter, error) {
	invite, err := s.DB.GetInviteToMail(ctx, *queued.InviteID)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	token := admission.NewToken()
	return &letter{
		ID:      events.NewID(), // Each attempt has a new link, so it is no copy of the last.
		To:      queued.Address,
		Subject: "You are invited to " + invite.CommunityName,
		Opening: fmt.Sprintf("%s invites you to join %s as %s.", invite.Inviter, invite.CommunityName, authz.WithArticle(invite.Role)),
		Items:   []item{{Title: "See the invitation", URL: s.Site.Invite(token)}},
		Closing: "The link works once, until " + invite.ExpiresAt.UTC().Format("2 January 2006") + ".",
	}, s.DB.SetInviteToken(ctx, secret.Hash(token), *queued.InviteID)
}

// notifications lists what is still unread, and what its recipient may still see.
func (s *Service) notifications(ctx context.Context, user db.User, queued db.Mail, finished *db.FinishMailParams) (_ *letter, err error) {
	finished.HandledIDs, err = s.DB.ListNoticesToMail(ctx, user.ID)
	if err != nil || user.Mail == "off" || !user.EmailVerified || user.DeactivatedAt != nil {
		return nil, err
	}
	rows, err := s.DB.ListNotificationsToMail(ctx, user.ID, finished.HandledIDs)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	l := &letter{
		// A retry that has more in it must not pass for a copy.
		ID:             fmt.Sprint(queued.ID, ".", len(finished.HandledIDs)),
		To:             user.Email,
		Subject:        fmt.Sprintf("%d new notifications on Hamlet", len(rows)),
		SettingsURL:    s.Site.Path("/account"),
		UnsubscribeURL: s.Site.Unsubscribe(user.UnsubscribeToken),
	}
	for _, row := range rows {
		finished.MailedIDs = append(finished.MailedIDs, row.VisibleNotification.NoticeID)
	}
	for _, row := range rows[:min(len(rows), maxListed)] {
		n := notify.Show(s.Site, db.ListNotificationsRow(row))
		place := cmp.Or(n.GetCommunityName(), "Hamlet")
		l.Items = append(l.Items, item{Lead: n.GetSummary() + ", in " + place, Title: n.GetTitle(), URL: n.GetUrl()})
		if len(rows) == 1 {
			l.Subject = fmt.Sprintf("[%s] %s: %s", place, n.GetSummary(), n.GetTitle())
		}
	}
	if len(rows) > maxListed {
		l.Items = append(l.Items, item{Title: fmt.Sprintf("And %d more", len(rows)-maxListed), URL: s.Site.Path("/notifications")})
	}
	return l, nil
}
