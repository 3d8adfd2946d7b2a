package write

import (
	"context"

	"github.com/hamlet/hamlet/internal/auth/authz"
)

// RevokeKey ends a key or a sign-in. It waits for a write that is committing with it.
func (tx *Tx) RevokeKey(ctx context.Context, actorID, id string) error {
	_, err := tx.DeleteKey(ctx, id, actorID)
	tx.revokedOwnKey = tx.revokedOwnKey || id == tx.Caller.GetKeyId()
	return err
}

// lockOwnKey locks the caller's key just before the commit, so that nothing commits after the key's revocation has returned.
// An approved write has no rule in its context, and is applied even if its key has been revoked.
func (tx *Tx) lockOwnKey(ctx context.Context) error {
	if _, isRPC := authz.RuleFrom(ctx); !isRPC || tx.Caller.IsAnonymous() || tx.revokedOwnKey {
		return nil
	}
	return tx.Later.LockLiveKey(ctx, tx.Caller.GetKeyId())
}
