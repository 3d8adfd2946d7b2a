package engine

import (
	"context"
	"slices"

	"github.com/hamlet/hamlet/internal/auth/authz"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/network"
)

// maxJoining bounds the work when many communities open at once. The small ones are soon copied.
const maxJoining = 8

func (e *Engine) FindAnswer(ctx context.Context, req *searchv1.FindAnswerRequest) (*searchv1.SuggestAnswerResponse, error) {
	open := e.withCommunityScope
	if authz.CallerFrom(ctx).GetCommunity() == nil {
		open = e.withNetworkScope
	}
	found, err := e.find(ctx, open, req.GetQuestion())
	if err != nil {
		return nil, err
	}
	found.scope.showCommunity = true
	e.record(ctx, req.GetQuestion(), found)
	return e.respond(ctx, found, req.GetLimit()), nil
}

// withNetworkScope calls use with the network's copies. Any community's copies may be behind, so it then checks with the
// communities whose documents were loaded. If one of those was edited, moved or deleted, it calls use again without it.
func (e *Engine) withNetworkScope(ctx context.Context, use func(*scope) error) error {
	list, err := e.Network.At(ctx, authz.CallerFrom(ctx).GetNetworkVersion())
	if err != nil {
		return err
	}
	var checked []int32
	var withdrawn []string
	for {
		var loaded []db.Document
		var unchecked []db.Index
		err := e.withScope(ctx, list.All, func(s *scope) (err error) {
			if err := s.withdraw(ctx, checked, withdrawn); err != nil {
				return err
			}
			if err := e.includeNetwork(ctx, s, list); err != nil {
				return err
			}
			if err := use(s); err != nil {
				return err
			}
			loaded = s.loaded
			unchecked, err = s.sources(ctx, checked)
			return err
		})
		if err != nil {
			return err
		}
		more, err := e.withdrawnSince(ctx, unchecked)
		if err != nil || !slices.ContainsFunc(loaded, func(d db.Document) bool { return slices.Contains(more, d.ID) }) {
			return err
		}
		withdrawn = append(withdrawn, more...)
		for _, index := range unchecked {
			checked = append(checked, index.ID)
		}
	}
}

// includeNetwork adds the network's copies to the scope. Copying lags behind the list,
// so a community that is not copied yet is read from its own index.
func (e *Engine) includeNetwork(ctx context.Context, s *scope, list *network.List) error {
	joining, skipCopies, err := e.pendingCopies(ctx, s.queries, list)
	if err != nil {
		return err
	}
	if s.indexLanguages, err = indexLanguages(ctx, s.queries); err != nil {
		return err
	}
	for _, indexID := range joining {
		if err := s.include(ctx, indexID, nil); err != nil {
			return err
		}
	}
	if err := s.include(ctx, db.NetworkIndexID, skipCopies); err != nil {
		return err
	}
	if len(s.languages) == 0 {
		s.languages = []analysis.Language{analysis.English}
	}
	return nil
}

func indexLanguages(ctx context.Context, queries *db.Queries) (map[int32]analysis.Language, error) {
	rows, err := queries.ListLanguages(ctx)
	languages := make(map[int32]analysis.Language, len(rows))
	for _, row := range rows {
		languages[row.ID] = analysis.Language(row.Language)
	}
	return languages, err
}

// pendingCopies returns the indexes to read directly, and those whose copies must be skipped.
// Once the copies have caught up with the list, it reads only the indexes that are changing.
func (e *Engine) pendingCopies(
	ctx context.Context, queries *db.Queries, list *network.List,
) (joining []int32, skipCopies map[int32]bool, err error) {
	caughtUp := e.caughtUpWith.Load() == list
	read := queries.ListIndexes
	if caughtUp {
		read = queries.ListChangingIndexes
	}
	indexes, err := read(ctx)
	if err != nil {
		return nil, nil, err
	}
	skipCopies = map[int32]bool{}
	var behind []string
	for _, index := range indexes {
		switch {
		case index.State != db.Live:
			skipCopies[index.ID] = true
		case list.IsBehind(index):
			behind = append(behind, index.CommunityID)
			if len(list.Sections(index)) > 0 && index.Version > 0 && len(joining) < maxJoining {
				joining = append(joining, index.ID)
				skipCopies[index.ID] = true
			}
		}
	}
	if !caughtUp {
		behind = append(behind, list.Unindexed(indexes)...)
		if len(behind) == 0 {
			e.caughtUpWith.Store(list)
		}
	}
	for _, communityID := range behind {
		e.Enqueue(communityID)
	}
	return joining, skipCopies, nil
}
