package users

import (
	"context"
	"time"

	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/secret"
)

// The purposes of an account's links, which are also the kinds of the mails that carry them.
const (
	Verification  = "verification"
	PasswordReset = "password_reset"
)

var linkTTLs = map[string]time.Duration{Verification: 24 * time.Hour, PasswordReset: time.Hour}

// Link is the secret of a link that works once.
type Link struct {
	Token     string
	ExpiresAt time.Time
}

// NewLink stores a link. The address is where it will be mailed, or empty.
func NewLink(ctx context.Context, q *db.Queries, purpose, userID, address string) (Link, error) {
	link := Link{Token: secret.New("hmlt_l_"), ExpiresAt: time.Now().Add(linkTTLs[purpose])}
	return link, q.InsertAccountLink(ctx, db.InsertAccountLinkParams{
		Hash: secret.Hash(link.Token), Purpose: purpose, UserID: userID, Address: address, ExpiresAt: link.ExpiresAt,
	})
}

// EndLinks ends all of an account's links, sent or not. Whatever changes its password or its address calls it.
func EndLinks(ctx context.Context, q *db.Queries, userID string) error {
	return q.DeleteAccountLinks(ctx, userID, []string{Verification, PasswordReset})
}
