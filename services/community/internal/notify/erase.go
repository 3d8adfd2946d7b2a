package notify

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/erasure"
)

// EraseContent deletes the notifications of deleted posts, and of held writes whose drafts have been erased.
func (n Notifier) EraseContent(ctx context.Context, communityID string, set erasure.Set) error {
	return n.DB.DeleteNoticesOf(ctx, communityID, set.IDs())
}

// EraseCommunity has nothing to do, since a community's notices are deleted with its row.
func (Notifier) EraseCommunity(context.Context, string) error { return nil }

// Redact has nothing to do either, since this service's own pass commits with the event.
func (Notifier) Redact(context.Context, erasure.Redaction) error { return nil }
