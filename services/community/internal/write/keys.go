package write

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// ChangeKey renames a person's or an agent's key, or sets when it expires. What is nil stays.
func (tx *Tx) ChangeKey(ctx context.Context, actorID, id string, name *string, expiresAt *timestamppb.Timestamp) (*communityv1.Key, error) {
	key, err := access.GetKey(ctx, tx.Queries, actorID, id)
	if err != nil {
		return nil, err
	}
	changes := Details{}
	Set(changes, "name", &key.Name, name)
	if expiresAt != nil && !proto.Equal(expiresAt, key.GetExpiresAt()) {
		if key.GetExpiresAt() != nil && key.GetExpiresAt().AsTime().Before(time.Now()) {
			return nil, apierr.New(apierr.Conflict, "This key has expired, and stays so. Make a new one.")
		}
		key.ExpiresAt, changes["expires_at"] = expiresAt, expiresAt.AsTime().Format(time.RFC3339)
	}
	if len(changes) > 0 {
		tx.Audit(ctx, "key.updated", id, changes)
	}
	return key, tx.UpdateKey(ctx, db.UpdateKeyParams{ActorID: actorID, ID: id, Name: key.GetName(), ExpiresAt: nullable.Time(key.GetExpiresAt())})
}
