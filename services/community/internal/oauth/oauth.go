// Package oauth implements OAuthService: the authorization server through which a member connects an MCP client.
//
// Every client is public, and proves itself with PKCE. A grant is one of a personal agent's keys, whose secret is its
// current access token. So a token is checked, listed and revoked by the code that does that for keys.
package oauth

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/ratelimit"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements OAuthService.
type Service struct {
	Log    *slog.Logger
	DB     *db.Queries
	Writer *write.Writer
	Site   links.Site
	Limits *ratelimit.Limits
	// AgentFor returns the id of the caller's personal agent for a client, which it creates if needed.
	AgentFor func(ctx context.Context, tx *write.Tx, clientID, name string, scopes []string) (string, error)
	// Documents fetches clients' metadata documents. It must reach only the addresses that the operator allows.
	Documents *http.Client
}
