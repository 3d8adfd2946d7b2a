package oauth

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/auth/origin"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/secret"
)

const maxNameChars = 60

type client struct {
	id, name     string
	redirectURIs []string
	// host serves its metadata document, if it has one.
	host string
}

func (s *Service) RegisterClient(ctx context.Context, req *communityv1.RegisterClientRequest) (*communityv1.OAuthClient, error) {
	if len(req.GetRedirectUris()) == 0 {
		return nil, apierr.OAuth("invalid_redirect_uri", "redirect_uris must list at least one.")
	}
	for i, uri := range req.GetRedirectUris() {
		if _, err := parseRedirect(uri); err != nil {
			return nil, apierr.OAuth("invalid_redirect_uri", "redirect_uris[%d] %s.", i, err)
		}
	}
	if err := s.Limits.ChargeClientLookup(ctx, origin.From(ctx).ClientKey()); err != nil {
		return nil, err
	}
	row := db.InsertClientParams{ID: secret.New(""), Name: displayName(req.GetClientName()), RedirectUris: req.GetRedirectUris()}
	if err := s.DB.InsertClient(ctx, row); err != nil {
		return nil, err
	}
	return &communityv1.OAuthClient{ClientId: row.ID, ClientName: row.Name, RedirectUris: row.RedirectUris}, nil
}

func (s *Service) findClient(ctx context.Context, id string) (client, error) {
	if isDocumentURL(id) {
		return s.fetchClient(ctx, id)
	}
	row, err := s.DB.GetClient(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return client{}, apierr.OAuth("invalid_client",
			"This client is not registered here, or its registration has expired. Remove Hamlet from it, and add it again.")
	}
	return client{id: row.ID, name: row.Name, redirectURIs: row.RedirectUris}, err
}

// displayName makes what a client calls itself fit to show, and to be an agent's name.
func displayName(claimed string) string {
	printable := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, claimed)
	name := strings.Join(strings.Fields(fmt.Sprintf("%.*s", maxNameChars, printable)), " ")
	if input.IsBlank(name) {
		return "MCP client"
	}
	return name
}
