package events

import (
	"context"

	"github.com/nats-io/nats.go/jetstream"

	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// CommunityDeleted belongs to no community, so that it outlasts the purge it causes. Its subject's id is the community's.
const CommunityDeleted = "community.deleted"

// ForgetDeleted returns a worker that removes a deleted community's events from the outbox
// and the stream, after deleteRows, if there is one, has removed the service's own rows.
func (o *Outbox) ForgetDeleted(service string, deleteRows func(ctx context.Context, communityID string) error) func(context.Context) {
	return o.bus.Consumer(service+"-forget", func(ctx context.Context, deletion *eventsv1.Event) error {
		id := deletion.GetSubject().GetId()
		if deleteRows != nil {
			if err := deleteRows(ctx, id); err != nil {
				return err
			}
		}
		if _, err := o.pool.Exec(ctx, "DELETE FROM outbox WHERE community_id = $1", id); err != nil {
			return err
		}
		stream, err := o.bus.stream(ctx)
		if err != nil {
			return err
		}
		return stream.Purge(ctx, jetstream.WithPurgeSubject(subject(id, ">")))
	}, CommunityDeleted)
}
