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

// location has the category of an event's subject, both at the time of the event and now.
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

// matchesFilter reports whether the event passes an endpoint's category filter. An event with no category always does.
func (l location) matchesFilter(filter []string) bool {
	return len(filter) == 0 || l.category() == "" || slices.Contains(filter, l.category())
}

// restrictedFor reports whether the subject was or is in a restricted category that the filter does not name.
func (l location) restrictedFor(filter []string) bool {
	original := l.event.Data.Category
	hidden := l.hiddenFrom(filter)
	wasHidden := l.event.Data.Restricted && !slices.Contains(filter, original)
	return wasHidden || slices.Contains(hidden, original) || slices.Contains(hidden, l.now.GetCategory())
}

// mayBeRestrictedFor is also true for a held write whose category is unknown, if any category is hidden from the endpoint. Every held
// write has a category, but the previous release did not record it.
func (l location) mayBeRestrictedFor(filter []string) bool {
	unknown := strings.HasPrefix(l.event.Type, "approval.") && l.category() == ""
	return l.restrictedFor(filter) || unknown && len(l.hiddenFrom(filter)) > 0
}

func (l location) hiddenFrom(filter []string) []string {
	return slices.DeleteFunc(slices.Clone(l.now.GetRestrictedCategories()), func(slug string) bool { return slices.Contains(filter, slug) })
}
