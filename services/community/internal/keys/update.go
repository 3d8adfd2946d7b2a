package keys

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Change is an update to a key. Nil fields are left unchanged.
type Change struct {
	Name      *string
	ExpiresAt *timestamppb.Timestamp
	Version   string
}

// Update renames a person's or an agent's key, or sets when it expires.
func Update(ctx context.Context, tx *write.Tx, actorID, id string, change Change) (*communityv1.Key, error) {
	key, err := Get(ctx, tx.Queries, actorID, id)
	if err != nil {
		return nil, err
	}
	if err := etag.Check(change.Version, key.GetVersion()); err != nil {
		return nil, err
	}
	if key.GetOauth() {
		return nil, apierr.New(apierr.Conflict, "This is an OAuth grant, which can only be revoked.")
	}
	changes := write.Details{}
	write.Set(changes, "name", &key.Name, change.Name)
	if expiresAt := change.ExpiresAt; expiresAt != nil && !proto.Equal(expiresAt, key.GetExpiresAt()) {
		if key.GetExpiresAt() != nil && key.GetExpiresAt().AsTime().Before(time.Now()) {
			return nil, apierr.New(apierr.Conflict, "This key has expired, and cannot be extended. Make a new one.")
		}
		key.ExpiresAt = expiresAt
		changes["expires_at"] = expiresAt.AsTime().Format(time.RFC3339)
	}
	if len(changes) == 0 {
		return key, tx.Unchanged()
	}
	tx.Audit(ctx, "key.updated", id, changes)
	err = tx.UpdateKey(ctx, db.UpdateKeyParams{ActorID: actorID, ID: id, Name: key.GetName(), ExpiresAt: nullable.Time(key.GetExpiresAt())})
	if err != nil {
		return nil, err
	}
	return Get(ctx, tx.Queries, actorID, id)
}
