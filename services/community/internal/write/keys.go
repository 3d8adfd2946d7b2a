package write

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// KeyChange is what an update of a key sent. What is nil stays.
type KeyChange struct {
	Name      *string
	ExpiresAt *timestamppb.Timestamp
	Version   string
}

// ChangeKey renames a person's or an agent's key, or sets when it expires.
func (tx *Tx) ChangeKey(ctx context.Context, actorID, id string, change KeyChange) (*communityv1.Key, error) {
	key, err := access.GetKey(ctx, tx.Queries, actorID, id)
	if err != nil {
		return nil, err
	}
	if err := etag.Check(change.Version, key.GetVersion()); err != nil {
		return nil, err
	}
	changes := Details{}
	Set(changes, "name", &key.Name, change.Name)
	if expiresAt := change.ExpiresAt; expiresAt != nil && !proto.Equal(expiresAt, key.GetExpiresAt()) {
		if key.GetExpiresAt() != nil && key.GetExpiresAt().AsTime().Before(time.Now()) {
			return nil, apierr.New(apierr.Conflict, "This key has expired, and stays so. Make a new one.")
		}
		key.ExpiresAt, changes["expires_at"] = expiresAt, expiresAt.AsTime().Format(time.RFC3339)
	}
	if len(changes) > 0 {
		tx.Audit(ctx, "key.updated", id, changes)
	}
	err = tx.UpdateKey(ctx, db.UpdateKeyParams{ActorID: actorID, ID: id, Name: key.GetName(), ExpiresAt: nullable.Time(key.GetExpiresAt())})
	if err != nil {
		return nil, err
	}
	return access.GetKey(ctx, tx.Queries, actorID, id)
}

// RevokeKey ends a key or a sign-in. It waits for a write that is committing with it.
func (tx *Tx) RevokeKey(ctx context.Context, actorID, id string) error {
	_, err := tx.DeleteKey(ctx, id, actorID)
	tx.revokedOwnKey = id == tx.Caller.GetKeyId()
	return err
}

// holdOwnKey is the last step before a commit, so that nothing commits after its key's revocation has been acknowledged.
// An approved write has no rule in its context, and outlives its key.
func (tx *Tx) holdOwnKey(ctx context.Context) error {
	if _, isRPC := authz.RuleFrom(ctx); !isRPC || tx.Caller.IsAnonymous() || tx.revokedOwnKey {
		return nil
	}
	_, err := tx.LockLiveKey(ctx, tx.Caller.GetKeyId())
	if errors.Is(err, pgx.ErrNoRows) {
		return access.ErrDeadCredential
	}
	return err
}
