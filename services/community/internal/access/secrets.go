package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// The kinds of row in the table of keys.
const (
	SignIn   = "sign_in"
	UserKey  = "user"
	AgentKey = "agent"
)

// The scopes of a person's key.
const (
	ScopeAPI     = "api"
	ScopeNetwork = "network"
)

var prefixes = map[string]string{SignIn: origin.SignInPrefix, UserKey: origin.UserKeyPrefix, AgentKey: origin.AgentKeyPrefix}

// NewSecret returns 130 random bits after a prefix.
func NewSecret(prefix string) string { return prefix + strings.ToLower(rand.Text()) }

// Hash is all that is stored of a secret, which is too random to need a slow hash.
func Hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// IssueKey stores a new key or sign-in token, and returns it with its secret.
func IssueKey(ctx context.Context, q *db.Queries, key db.InsertKeyParams) (*communityv1.Key, error) {
	const shownOfSecret = 4
	prefix := prefixes[key.Kind]
	secret := NewSecret(prefix)
	key.ID, key.Prefix, key.Hash = events.NewID(), secret[:len(prefix)+shownOfSecret], Hash(secret)
	stored, err := q.InsertKey(ctx, key)
	if err != nil {
		return nil, err
	}
	issued := showKey(stored)
	issued.Key = &secret
	return issued, nil
}

// ListKeys lists a person's or an agent's keys, without their secrets.
func ListKeys(ctx context.Context, q *db.Queries, actorID string, req paging.Request) (*communityv1.ListKeysResponse, error) {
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

// GetKey returns one of a person's or an agent's keys, without its secret.
func GetKey(ctx context.Context, q *db.Queries, actorID, id string) (*communityv1.Key, error) {
	key, err := q.GetKey(ctx, actorID, id)
	return showKey(key), database.OrMissing(err, "key")
}

func showKey(key db.Key) *communityv1.Key {
	return &communityv1.Key{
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
