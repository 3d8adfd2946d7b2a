package feed

import (
	"context"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// maxWithdrawn is larger than the longest thread, and bounds the extra work of a search while the index lags.
const maxWithdrawn = 20_000

func (s *Service) ListWithdrawn(ctx context.Context, req *communityv1.ListWithdrawnRequest) (*communityv1.ListWithdrawnResponse, error) {
	query := db.ListWithdrawnParams{RowLimit: maxWithdrawn + 1}
	for _, since := range req.GetSince() {
		query.CommunityIDs = append(query.CommunityIDs, since.GetCommunityId())
		query.Versions = append(query.Versions, since.GetVersion())
	}
	ids, err := db.New(s.Pool).ListWithdrawn(ctx, query)
	if len(ids) > maxWithdrawn {
		return nil, apierr.Throttled(5*time.Second, "The search index is catching up with a large change.")
	}
	return &communityv1.ListWithdrawnResponse{DocumentIds: ids}, err
}
