package agents

import (
	"context"

	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/keys"
	"github.com/hamlet/hamlet/services/community/internal/secret"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) CreateAgentKey(ctx context.Context, req *communityv1.CreateAgentKeyRequest) (*communityv1.Key, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Key, error) {
		agent, err := find(ctx, tx.Queries, req.GetId())
		if err != nil {
			return nil, err
		}
		if err := checkMayAddKey(tx.Caller, agent); err != nil {
			return nil, err
		}
		key, err := keys.Issue(ctx, tx.Queries, db.InsertKeyParams{
			ActorID: req.GetId(), Kind: secret.AgentKey, Name: req.GetName(), ExpiresAt: nullable.Time(req.GetExpiresAt()),
		})
		if err != nil {
			return nil, err
		}
		tx.Audit(ctx, "key.created", key.GetId(), write.Details{"agent_id": req.GetId()})
		return key, nil
	})
}

func (s *Service) ListAgentKeys(ctx context.Context, req *communityv1.ListAgentKeysRequest) (*communityv1.ListKeysResponse, error) {
	if _, err := find(ctx, s.DB, req.GetId()); err != nil {
		return nil, err
	}
	return keys.List(ctx, s.DB, req.GetId(), req)
}

func (s *Service) GetAgentKey(ctx context.Context, req *communityv1.GetAgentKeyRequest) (*communityv1.Key, error) {
	if _, err := find(ctx, s.DB, req.GetId()); err != nil {
		return nil, err
	}
	return keys.Get(ctx, s.DB, req.GetId(), req.GetKeyId())
}

func (s *Service) UpdateAgentKey(ctx context.Context, req *communityv1.UpdateAgentKeyRequest) (*communityv1.Key, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Key, error) {
		if _, err := find(ctx, tx.Queries, req.GetId()); err != nil {
			return nil, err
		}
		return keys.Update(ctx, tx, req.GetId(), req.GetKeyId(), keys.Change{
			Name:      req.Name,
			ExpiresAt: req.GetExpiresAt(),
			Version:   req.GetVersion(),
		})
	})
}

func (s *Service) RevokeAgentKey(ctx context.Context, req *communityv1.RevokeAgentKeyRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		if _, err := find(ctx, tx.Queries, req.GetId()); err != nil {
			return err
		}
		tx.Audit(ctx, "key.revoked", req.GetKeyId(), write.Details{"agent_id": req.GetId()})
		return database.OrMissing(tx.RevokeKey(ctx, req.GetId(), req.GetKeyId()), "key")
	})
}
