package gate

import (
	"context"
	"errors"
	"strings"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// DryRunWrite runs the same code as [Gate.Apply], in a transaction that it never commits.
func (g *Gate) DryRunWrite(ctx context.Context, req *communityv1.DryRunWriteRequest) (*communityv1.DryRun, error) {
	ctx = authz.WithCaller(ctx, authz.Caller{}.In(req.GetCommunityId(), req.GetCommunitySlug()))
	release := &eventsv1.Event{
		Community: req.GetCommunitySlug(),
		Cause:     req.GetCause(),
		Subject:   &eventsv1.Subject{Id: events.NewID()},
		Step:      &eventsv1.Event_Release{Release: &eventsv1.Release{Draft: req.GetDraft()}},
	}
	err := g.Writer.Do(ctx, func(tx *write.Tx) error {
		if _, err := g.publishAsRequester(ctx, tx, release); err != nil {
			return err
		}
		return errRollBack
	})
	switch {
	case errors.Is(err, errRollBack):
		return &communityv1.DryRun{}, nil
	case apierr.Is(err, apierr.Internal):
		return nil, err
	default:
		return &communityv1.DryRun{Failure: failureMessage(err)}, nil
	}
}

// failureMessage explains why a held write cannot be published, in words that suit both its approver and its requester.
func failureMessage(err error) string {
	if errors.Is(err, authz.ErrBanned) {
		return "The requester is banned from this community."
	}
	failure := apierr.From(err).ForPage().Message
	return strings.Replace(failure, "or you may not see it", "or the requester may not see it", 1)
}
