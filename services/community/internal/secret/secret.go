// Package secret makes and hashes the secrets that Hamlet hands out.
package secret

import (
	"crypto/rand"
	"crypto/sha256"
	"strings"
)

// The kinds of key.
const (
	SignIn   = "sign_in"
	UserKey  = "user"
	AgentKey = "agent"
	// OAuthGrant is the key that holds a grant's current access token.
	OAuthGrant = "oauth"
)

// The scopes of a person's key.
const (
	ScopeAPI     = "api"
	ScopeNetwork = "network"
)

// New returns 130 random bits after a prefix.
func New(prefix string) string { return prefix + strings.ToLower(rand.Text()) }

// Hash is all that is stored of a secret, which is too random to need a slow hash.
func Hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
