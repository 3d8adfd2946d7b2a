package engine

import (
	"context"
	"errors"
	"slices"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
)

// errBehind aborts a snapshot whose index may have text that has since been edited, moved or deleted.
var errBehind = errors.New("the index is behind")

// withdrawnSince returns the ids of the documents that were edited, moved or deleted after these indexes' checkpoints.
func (e *Engine) withdrawnSince(ctx context.Context, indexes []db.Index) ([]string, error) {
	if len(indexes) == 0 {
		return nil, nil
	}
	request := &communityv1.ListWithdrawnRequest{}
	for _, index := range indexes {
		request.Since = append(request.Since, &communityv1.ContentVersion{CommunityId: index.CommunityID, Version: index.WholeVersion()})
	}
	withdrawn, err := e.Feed.ListWithdrawn(ctx, request)
	return withdrawn.GetDocumentIds(), err
}

// withdraw hides documents from results, totals and scores. It affects only the indexes that are included afterwards.
func (s *scope) withdraw(ctx context.Context, indexIDs []int32, documentIDs []string) error {
	if len(documentIDs) == 0 {
		return nil
	}
	rows, err := s.queries.GetDocumentNumbers(ctx, indexIDs, documentIDs)
	for _, row := range rows {
		s.withdrawn = append(s.withdrawn, row.Number)
		if row.CopyNumber != nil {
			s.withdrawn = append(s.withdrawn, *row.CopyNumber)
		}
	}
	return err
}

// sources returns the indexes, other than the known ones, that the loaded documents came from.
func (s *scope) sources(ctx context.Context, known []int32) ([]db.Index, error) {
	var ids []int32
	for _, document := range s.loaded {
		if !slices.Contains(known, document.IndexID) {
			ids = append(ids, document.IndexID)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	return s.queries.GetIndexes(ctx, ids)
}
