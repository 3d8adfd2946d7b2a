package accounts

import (
	"context"
	"strings"

	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/keys"
	"github.com/hamlet/hamlet/services/community/internal/secret"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) CreateUserKey(ctx context.Context, req *communityv1.CreateUserKeyRequest) (*communityv1.Key, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Key, error) {
		return createKey(ctx, tx, tx.Caller.GetActorId(), req)
	})
}

func createKey(ctx context.Context, tx *write.Tx, userID string, req *communityv1.CreateUserKeyRequest) (*communityv1.Key, error) {
	scopes := write.Distinct(req.GetScopes())
	if len(scopes) == 0 {
		scopes = []string{secret.ScopeNetwork}
	}
	key, err := keys.Issue(ctx, tx.Queries, db.InsertKeyParams{
		ActorID: userID, Kind: secret.UserKey, Name: req.GetName(), Scopes: scopes, ExpiresAt: nullable.Time(req.GetExpiresAt()),
	})
	if err != nil {
		return nil, err
	}
	tx.Audit(ctx, "key.created", key.GetId(), write.Details{"user_id": userID, "scopes": strings.Join(scopes, ",")})
	return key, nil
}

func (s *Service) ListUserKeys(ctx context.Context, req *communityv1.ListUserKeysRequest) (*communityv1.ListKeysResponse, error) {
	return keys.List(ctx, s.DB, authz.CallerFrom(ctx).GetActorId(), req)
}

func (s *Service) GetUserKey(ctx context.Context, req *communityv1.GetUserKeyRequest) (*communityv1.Key, error) {
	return keys.Get(ctx, s.DB, authz.CallerFrom(ctx).GetActorId(), req.GetId())
}

func (s *Service) UpdateUserKey(ctx context.Context, req *communityv1.UpdateUserKeyRequest) (*communityv1.Key, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Key, error) {
		change := keys.Change{Name: req.Name, ExpiresAt: req.GetExpiresAt(), Version: req.GetVersion()}
		return keys.Update(ctx, tx, tx.Caller.GetActorId(), req.GetId(), change)
	})
}

func (s *Service) RevokeUserKey(ctx context.Context, req *communityv1.RevokeUserKeyRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		tx.Audit(ctx, "key.revoked", req.GetId(), write.Details{"user_id": tx.Caller.GetActorId()})
		return database.OrMissing(tx.RevokeKey(ctx, tx.Caller.GetActorId(), req.GetId()), "key")
	})
}
