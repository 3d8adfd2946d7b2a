// Package keys issues and manages people's keys, agents' keys and sign-in tokens.
package keys

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/secret"
)

var prefixes = map[string]string{
	secret.SignIn:     origin.SignInPrefix,
	secret.UserKey:    origin.UserKeyPrefix,
	secret.AgentKey:   origin.AgentKeyPrefix,
	secret.OAuthGrant: origin.AccessTokenPrefix,
}

// Issue stores a new key or sign-in token, and returns it with its secret.
func Issue(ctx context.Context, q *db.Queries, key db.InsertKeyParams) (*communityv1.Key, error) {
	const visibleChars = 4
	prefix := prefixes[key.Kind]
	token := secret.New(prefix)
	key.ID = events.NewID()
	key.Prefix = token[:len(prefix)+visibleChars]
	key.Hash = secret.Hash(token)
	stored, err := q.InsertKey(ctx, key)
	if err != nil {
		return nil, err
	}
	issued := showKey(stored)
	issued.Key = &token
	return issued, nil
}

// List lists a person's or an agent's keys, without their secrets.
func List(ctx context.Context, q *db.Queries, actorID string, req paging.Request) (*communityv1.ListKeysResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	rows, err := q.ListKeys(ctx, db.ListKeysParams{ActorID: actorID, After: page.After.ID.String(), RowLimit: page.Rows()})
	keys, next := paging.Cut(page, rows, func(key db.Key) (*communityv1.Key, paging.Key) {
		return showKey(key), paging.ByID(key.ID)
	})
	return &communityv1.ListKeysResponse{Keys: keys, NextCursor: next}, err
}

// Get returns one of a person's or an agent's keys, without its secret.
func Get(ctx context.Context, q *db.Queries, actorID, id string) (*communityv1.Key, error) {
	key, err := q.GetKey(ctx, actorID, id)
	return showKey(key), database.OrMissing(err, "key")
}

func showKey(key db.Key) *communityv1.Key {
	isGrant := key.Kind == secret.OAuthGrant
	if isGrant { // Its token and that token's expiry change at every refresh.
		key.Prefix = origin.AccessTokenPrefix
		key.ExpiresAt = nil
	}
	return &communityv1.Key{
		Oauth:      isGrant,
		Id:         key.ID,
		Name:       key.Name,
		Prefix:     key.Prefix,
		Scopes:     key.Scopes,
		CreatedAt:  timestamppb.New(key.CreatedAt),
		ExpiresAt:  nullable.Timestamp(key.ExpiresAt),
		LastUsedAt: nullable.Timestamp(key.LastUsedAt),
		Version:    etag.Of(key.ID, key.Name, etag.Time(key.ExpiresAt)),
	}
}
