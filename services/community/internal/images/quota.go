package images

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

const maxUnusedBytes = 100 << 20

// Quota is how many bytes of images each community may store.
type Quota int64

// Check is called after an image has been added, in the same transaction.
func (q Quota) Check(ctx context.Context, tx *db.Queries, communityID string, uploaderID *string) error {
	stored, err := tx.MeasureAttachments(ctx, communityID, uploaderID)
	switch {
	case err != nil:
		return err
	case stored.AllBytes > int64(q):
		return apierr.New(apierr.Conflict, "This community's images have reached its limit of %d MiB. An operator can raise that.", q>>20)
	case stored.OwnUnusedBytes > maxUnusedBytes:
		return apierr.New(apierr.Conflict,
			"You have %d MiB of images that no post uses, which is the limit. Each is deleted 16 days after its upload.",
			maxUnusedBytes>>20)
	}
	return nil
}
