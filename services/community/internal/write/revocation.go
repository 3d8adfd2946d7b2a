package write

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/services/community/internal/access"
)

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
