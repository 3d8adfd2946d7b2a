package threads

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// setDuplicate closes a topic as a duplicate of the named one, or reopens it if the name is empty.
func setDuplicate(ctx context.Context, tx *write.Tx, topic *db.Topic, name string, changes write.Details) (err error) {
	if !tx.Caller.AtLeast(authz.Moderator) {
		return apierr.New(apierr.Forbidden, "Only a moderator may close a topic as a duplicate, or reopen it.")
	}
	var originalID string
	if name != "" {
		originalID, err = findOriginal(ctx, tx, *topic, name)
	}
	if err != nil || originalID == nullable.OrZero(topic.DuplicateOf) {
		return err
	}
	changes["duplicate_of"] = originalID
	topic.DuplicateOf = nullable.IfSet(originalID)
	if originalID == "" {
		return tx.UnmarkDuplicate(ctx, db.UnmarkDuplicateParams{CommunityID: topic.CommunityID, ID: topic.ID, Version: tx.Version()})
	}
	return tx.MarkDuplicate(ctx, db.MarkDuplicateParams{
		CommunityID: topic.CommunityID, ID: topic.ID, OriginalID: originalID, Version: tx.Version(),
	})
}

// findOriginal goes on from a topic that is a duplicate itself.
func findOriginal(ctx context.Context, tx *write.Tx, topic db.Topic, name string) (string, error) {
	row, err := access.Topic(ctx, tx.Queries, name)
	if err == nil && row.Topic.DuplicateOf != nil {
		row, err = access.Topic(ctx, tx.Queries, *row.Topic.DuplicateOf)
	}
	original := row.Topic
	category, _ := tx.Caller.CategorySlug(original.CategoryID)
	switch {
	case err != nil:
		return "", err
	case original.ID == topic.ID:
		return "", apierr.Invalid("duplicate_of", "must be another topic, and not one of this topic's own duplicates")
	case original.CategoryID != topic.CategoryID && tx.Caller.IsRestricted(category):
		return "", apierr.Invalid("duplicate_of", "is in a restricted category, which this topic's readers may not see")
	default:
		return original.ID, nil
	}
}
