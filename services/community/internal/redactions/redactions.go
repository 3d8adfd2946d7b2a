// Package redactions implements RedactionService.
package redactions

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements RedactionService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Site   links.Site
}

var everyService = []string{"approvals", "community", "search", "webhook"}

func (s *Service) CreateRedaction(ctx context.Context, req *communityv1.CreateRedactionRequest) (*communityv1.Redaction, error) {
	r, err := replacementsOf(req.GetText())
	if err != nil {
		return nil, err
	}
	caller := authz.CallerFrom(ctx)
	spelling, err := r.slugsHaving(ctx, s.DB)
	if err != nil {
		return nil, err
	}
	olds := slices.Clone(r.olds)
	for _, row := range spelling {
		olds = append(olds, row.Section+row.Slug)
	}
	places, err := s.DB.FindPlaces(ctx, caller.CommunityID(), olds)
	if err != nil {
		return nil, err
	}
	redaction := &communityv1.Redaction{Status: "dry_run"}
	if !req.GetDryRun() {
		id := events.NewID()
		redaction = &communityv1.Redaction{Id: wrapperspb.String(id), Status: "running", WaitingFor: everyService}
		err = s.Writer.Do(ctx, func(tx *write.Tx) error {
			tx.Audit(ctx, eventtype.TextRedacted, id, nil)
			if err := r.apply(ctx, tx); err != nil {
				return err
			}
			return tx.InsertRedaction(ctx, db.InsertRedactionParams{
				ID: id, CommunityID: new(caller.CommunityID()), Olds: r.olds, News: r.news, EventID: startPass(ctx, tx, id),
			})
		})
	}
	for _, row := range places {
		redaction.Count = row.Count
		place := &communityv1.Place{Kind: row.Kind, Id: row.ID, Title: row.Title, Url: s.urlOf(caller.CommunitySlug(), row)}
		if !req.GetDryRun() {
			place.Title = r.asRedaction().Text(row.Title)
		}
		redaction.Places = append(redaction.Places, place)
	}
	return redaction, err
}

// urlOf has ids in place of slugs, which may have the text.
func (s *Service) urlOf(community string, place db.FindPlacesRow) string {
	switch {
	case place.Kind == "flag":
		return s.Site.Flags(community)
	case place.TopicID == nil:
		return s.Site.Article(community, place.ID)
	default:
		return s.Site.Reply(community, *place.TopicID, place.ID)
	}
}

func (s *Service) GetRedaction(ctx context.Context, req *communityv1.GetRedactionRequest) (*communityv1.Redaction, error) {
	row, err := s.DB.GetRedaction(ctx, req.GetId())
	r := row.Redaction
	switch {
	case err != nil:
		return nil, database.OrMissing(err, "redaction")
	case nullable.OrZero(r.CommunityID) != authz.CallerFrom(ctx).CommunityID():
		return nil, apierr.Missing("redaction")
	case r.IsDone():
		return &communityv1.Redaction{Id: wrapperspb.String(r.ID), Status: "done", FinishedAt: nullable.Timestamp(r.PassEndedAt)}, nil
	}
	running := &communityv1.Redaction{Id: wrapperspb.String(r.ID), Status: "running", WaitingFor: everyService}
	if len(row.Awaiting) > 0 {
		running.WaitingFor = nil
		for _, consumer := range write.Distinct(row.Awaiting) {
			service, _, _ := strings.Cut(consumer, "-")
			running.WaitingFor = append(running.WaitingFor, service)
		}
	}
	return running, nil
}

// startPass returns the id of the event that has the other services make their pass.
func startPass(ctx context.Context, tx *write.Tx, redactionID string) string {
	event := events.New(ctx, eventtype.TextRedacted, &eventsv1.Subject{Id: redactionID})
	tx.Publish(event)
	return event.GetId()
}

// Advance notes which passes have ended, and starts each second pass once NATS has dropped the events from before the first.
// Any number of replicas may run it.
func (s *Service) Advance(ctx context.Context) error {
	if err := s.DB.EndRedactionPasses(ctx); err != nil {
		return err
	}
	due, err := s.DB.ListRedactionsToRepeat(ctx, (events.StreamMaxAge + time.Second).Seconds())
	failures := []error{err}
	for _, row := range due {
		var hamlet authz.Caller
		if row.Redaction.CommunityID != nil {
			hamlet = hamlet.In(*row.Redaction.CommunityID, row.CommunitySlug)
		}
		failures = append(failures, s.repeat(authz.WithCaller(ctx, hamlet), row.Redaction))
	}
	return errors.Join(failures...)
}

var errRepeatedElsewhere = errors.New("another replica has started the second pass")

func (s *Service) repeat(ctx context.Context, stored db.Redaction) error {
	err := s.Writer.Do(ctx, func(tx *write.Tx) (err error) {
		r := &replacements{olds: stored.Olds, news: stored.News}
		if stored.PersonID != nil {
			err = anonymiseAuditLog(ctx, tx, *stored.PersonID)
		} else {
			err = r.apply(ctx, tx)
		}
		if err != nil {
			return err
		}
		started, err := tx.StartSecondPass(ctx, db.StartSecondPassParams{
			ID: stored.ID, Olds: r.olds, News: r.news, EventID: startPass(ctx, tx, stored.ID),
		})
		if err == nil && started == 0 {
			return errRepeatedElsewhere
		}
		return err
	})
	if errors.Is(err, errRepeatedElsewhere) {
		return nil
	}
	return err
}
