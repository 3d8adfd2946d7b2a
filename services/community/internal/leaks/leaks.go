// Package leaks revokes the Hamlet keys that are published.
package leaks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/notify"
	"github.com/hamlet/hamlet/services/community/internal/secret"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// key matches in any context, with the escapes of markdown too, and of a refresh token the part that never changes.
var key = regexp.MustCompile(`hmlt\\?_[a-z]{1,4}\\?_[a-z2-7]{26}`)

// Revoker acts whatever the community's setting is, since the key may be from anywhere in the installation.
type Revoker struct{ Mail notify.Schedule }

// Check revokes each live key in a text, and tells its holder. It does not say where the key was, which they may not be allowed to see.
func (r Revoker) Check(ctx context.Context, tx *write.Tx, text string) error {
	for _, token := range write.Distinct(key.FindAllString(text, -1)) {
		leaked, err := tx.FindLiveKey(ctx, secret.Hash(strings.ReplaceAll(token, `\`, "")))
		if errors.Is(err, pgx.ErrNoRows) {
			continue
		}
		if err == nil {
			err = r.revoke(ctx, tx, leaked)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r Revoker) revoke(ctx context.Context, tx *write.Tx, leaked db.FindLiveKeyRow) error {
	err := tx.RevokeKey(ctx, leaked.ActorID, leaked.ID)
	if errors.Is(err, pgx.ErrNoRows) { // It was revoked meanwhile.
		return nil
	}
	if err != nil {
		return err
	}
	atHome := authz.WithCaller(ctx, authz.Caller{}.In(nullable.OrZero(leaked.CommunityID), ""))
	tx.Audit(atHome, "key.revoked", leaked.ID, write.Details{"holder_id": leaked.ActorID, "reason": "published"})

	notice := db.PutKeyNoticeParams{
		ID: events.NewID(), CommunityID: leaked.CommunityID, KeyID: leaked.ID, OwnerID: leaked.OwnerID,
		Title: fmt.Sprintf("The key %s… of %s", leaked.Prefix, leaked.Label),
	}
	holders := notify.Audience{Type: notify.KeyRevoked, IDs: []string{cmp.Or(nullable.OrZero(leaked.OwnerID), leaked.ActorID)}}
	if leaked.Kind == secret.SignIn || leaked.Kind == secret.OAuthGrant {
		notice.Title = "A sign-in of " + leaked.Label
	}
	if isCommunityAgent := leaked.CommunityID != nil && leaked.OwnerID == nil; isCommunityAgent {
		if holders.IDs, err = tx.ListAdmins(ctx, *leaked.CommunityID); err != nil {
			return err
		}
	}
	if err := tx.PutKeyNotice(ctx, notice); err != nil {
		return err
	}
	return r.Mail.Tell(ctx, tx.Queries, notice.ID, holders)
}
