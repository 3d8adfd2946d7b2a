package delivery

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hamlet/hamlet/internal/api/erasure"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// location is where an event's subject was when the event happened, and where it is now.
type location struct {
	event *body
	now   *accessv1.LocateContentResponse // nil if the event concerns no post or article
}

// locate asks the community service, which alone knows what is restricted or deleted at this moment.
func (d *Dispatcher) locate(ctx context.Context, communityID string, b *body) (location, error) {
	if strings.HasPrefix(b.Type, "member.") || strings.HasPrefix(b.Type, "webhook.") {
		return location{event: b}, nil
	}
	ids := erasure.QuotedBy(b.subject())
	if flagged := b.Data.Details["target_id"]; flagged != "" {
		ids = append(ids, flagged)
	}
	now, err := d.Access.LocateContent(ctx, &accessv1.LocateContentRequest{CommunityId: communityID, Ids: ids})
	return location{event: b, now: now}, err
}

func (l location) deleted() erasure.Set {
	return erasure.Of(&eventsv1.Erasure{ContentIds: l.now.GetDeletedIds()})
}

// category is empty if the subject is in none.
func (l location) category() string { return cmp.Or(l.event.Data.Category, l.now.GetCategory()) }

// wantedBy reports whether an endpoint with these categories has asked for the event. What is in no category is for all.
func (l location) wantedBy(named []string) bool {
	return len(named) == 0 || l.category() == "" || slices.Contains(named, l.category())
}

// restrictedFor reports whether the subject was or is in a restricted category that is not named.
func (l location) restrictedFor(named []string) bool {
	then, hidden := l.event.Data.Category, l.hiddenFrom(named)
	wasHidden := l.event.Data.Restricted && !slices.Contains(named, then)
	return wasHidden || slices.Contains(hidden, then) || slices.Contains(hidden, l.now.GetCategory())
}

// mayBeRestrictedFor also doubts a held write whose category is not known. Each has one, but the release before did not record it.
func (l location) mayBeRestrictedFor(named []string) bool {
	unknown := strings.HasPrefix(l.event.Type, "approval.") && l.category() == ""
	return l.restrictedFor(named) || unknown && len(l.hiddenFrom(named)) > 0
}

func (l location) hiddenFrom(named []string) []string {
	return slices.DeleteFunc(slices.Clone(l.now.GetRestrictedCategories()), func(slug string) bool { return slices.Contains(named, slug) })
}
