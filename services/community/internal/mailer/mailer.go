// Package mailer sends the queue of mail, and implements MailService.
//
// A mail is queued in the transaction that calls for it, and leaves the queue once the server has accepted it.
// So none is lost, and one may be sent twice if a replica stops in between.
package mailer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/platform/mailout"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

const (
	connections = 4
	lease       = 2*mailout.Timeout + 5*time.Second
)

// Service sends mail. Any number of replicas may run one.
type Service struct {
	Log    *slog.Logger
	DB     *db.Queries
	Site   links.Site
	Config mailout.Config
}

// SendDue returns when no mail is due, or when the server has failed.
func (s *Service) SendDue(ctx context.Context) error {
	if !s.Config.Enabled() {
		return nil
	}
	if err := s.DB.QueueNotificationMails(ctx); err != nil {
		return err
	}
	due, err := s.DB.HasDueMail(ctx)
	if err != nil || !due {
		return err
	}
	var senders errgroup.Group
	for range connections {
		senders.Go(func() error { return s.drain(ctx) })
	}
	return senders.Wait()
}

// drain stops at a failure other than a bounce, so that a server that is down gets a few attempts a second however much is waiting.
func (s *Service) drain(ctx context.Context) error {
	session := &mailout.Session{Config: s.Config}
	defer session.Close()
	for {
		queued, err := s.DB.ClaimMail(ctx, lease)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := s.send(ctx, session, queued); err != nil && !mailout.IsBounce(err) {
			return err
		}
	}
}

func (s *Service) send(ctx context.Context, session *mailout.Session, queued db.Mail) error {
	finished := db.FinishMailParams{ID: queued.ID, UserID: queued.UserID}
	composed, err := s.compose(ctx, queued, &finished)
	if err == nil && composed != nil {
		err = composed.send(ctx, session)
	}
	// The outcome is recorded even during a shutdown, or the mail would be sent again, or wait out its lease.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err == nil {
		s.Log.InfoContext(ctx, "mail finished", "mail_id", queued.ID, "kind", queued.Kind, "sent", composed != nil)
		return s.DB.FinishMail(ctx, finished)
	}
	// The text is the server's, and Postgres must be able to store it.
	problem := strings.ReplaceAll(strings.ToValidUTF8(fmt.Sprintf("%.500s", err), "?"), "\x00", "?")
	if err := s.DB.RetryMail(ctx, db.RetryMailParams{ID: queued.ID, LastError: problem, Bounced: mailout.IsBounce(err)}); err != nil {
		return err
	}
	return err
}

func (s *Service) GetMailQueue(ctx context.Context, _ *communityv1.GetMailQueueRequest) (*communityv1.MailQueue, error) {
	count, err := s.DB.CountMails(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.ListWaitingMails(ctx)
	queue := &communityv1.MailQueue{Enabled: s.Config.Enabled(), WaitingCount: count}
	for _, row := range rows {
		queue.Mails = append(queue.Mails, &communityv1.WaitingMail{
			Kind:          row.Kind,
			Address:       row.Address,
			CreatedAt:     timestamppb.New(row.CreatedAt),
			NextAttemptAt: timestamppb.New(row.DueAt),
			Failures:      row.Failures,
			LastError:     row.LastError,
		})
	}
	return queue, err
}
