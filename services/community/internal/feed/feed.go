// Package feed implements FeedService, from which search pulls content.
package feed

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

const (
	batchDocuments = 1000
	batchBytes     = 2 << 20
)

// Service implements FeedService.
type Service struct {
	Pool *pgxpool.Pool
}

func (s *Service) ListContentVersions(
	ctx context.Context, req *communityv1.ListContentVersionsRequest,
) (*communityv1.ListContentVersionsResponse, error) {
	rows, err := db.New(s.Pool).ListContentVersions(ctx, cmp.Or(req.GetAfterCommunityId(), uuid.Nil.String()))
	list := &communityv1.ListContentVersionsResponse{}
	for _, row := range rows {
		list.Versions = append(list.Versions, &communityv1.ContentVersion{
			CommunityId: row.CommunityID,
			Version:     row.Version,
			Language:    row.Language,
		})
	}
	return list, err
}

// PullChanges reads one snapshot, so that the checkpoint it returns covers exactly the documents so far.
func (s *Service) PullChanges(ctx context.Context, req *communityv1.PullChangesRequest) (*communityv1.PullChangesResponse, error) {
	tx, err := s.Pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	if err != nil {
		return nil, fmt.Errorf("begin a snapshot: %w", err)
	}
	defer func() { _ = tx.Rollback(ctx) }() // It is read-only, so there is nothing to commit.
	return pull(ctx, db.New(tx), req.GetCommunityId(), req.GetAfter())
}

func pull(ctx context.Context, q *db.Queries, communityID string, after *communityv1.Checkpoint) (*communityv1.PullChangesResponse, error) {
	head, err := q.GetFeedHead(ctx, communityID)
	if err != nil {
		return nil, database.OrMissing(err, "community")
	}
	changes, err := q.ListChanges(ctx, db.ListChangesParams{
		CommunityID:  communityID,
		AfterVersion: after.GetVersion(),
		AfterID:      cmp.Or(after.GetDocumentId(), uuid.Max.String()),
		RowLimit:     batchDocuments + 1,
	})
	if err != nil {
		return nil, err
	}

	batch := &communityv1.PullChangesResponse{
		CommunitySlug: head.Slug, Language: head.Language, Next: &communityv1.Checkpoint{Version: head.Version},
	}
	var ids []string
	var size int32
	for i, change := range changes {
		if i == batchDocuments || size >= batchBytes {
			last := changes[i-1]
			batch.More = true
			batch.Next = &communityv1.Checkpoint{Version: last.Version, DocumentId: last.ID}
			break
		}
		ids = append(ids, change.ID)
		size += change.Bytes
	}
	batch.Documents, err = documents(ctx, q, communityID, ids)
	return batch, err
}
