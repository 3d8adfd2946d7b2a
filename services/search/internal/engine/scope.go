package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/retrieval"
	"github.com/hamlet/hamlet/services/search/internal/section"
	"github.com/hamlet/hamlet/services/search/internal/segment"
	"github.com/hamlet/hamlet/services/search/internal/store"
)

// scope is what one call searches: the documents that the caller may see in a community's index or the network's.
type scope struct {
	*retrieval.View
	queries  *db.Queries
	store    *store.Store
	site     links.Site
	sections section.Set
	// languages has the languages of the included indexes, sorted. There is at least one, and exactly one for a community.
	languages []analysis.Language
	// indexLanguages has the language of each index, but may lack those in English.
	indexLanguages map[int32]analysis.Language
	// showCommunity adds the community's slug to each result.
	showCommunity bool
	// withdrawn has the numbers of documents and copies that were edited, moved or deleted but are still indexed.
	withdrawn []int64
	// loaded has every document that has been read, and so may be in the answer.
	loaded []db.Document
}

// withScope calls use with an empty scope. The scope reads from one snapshot, so a merge cannot remove a segment under it.
func (e *Engine) withScope(ctx context.Context, sections section.Set, use func(*scope) error) error {
	tx, err := database.Begin(ctx, e.Pool, database.Snapshot)
	if err != nil {
		return err
	}
	defer func() { go tx.Close(context.WithoutCancel(ctx)) }() // It has changed nothing, so the caller need not wait.

	s := &scope{queries: db.New(tx), store: e.Store, site: e.Site, sections: sections}
	s.View = retrieval.NewView(func(ctx context.Context, ids []segment.BlockID) ([]segment.Block, error) {
		return s.store.Blocks(ctx, s.queries, ids)
	})
	return use(s)
}

// withCommunityScope calls use with the caller's community. If the index lacks an edit, a move or a deletion, it asks the
// community service which documents are affected. It then takes a new snapshot, so that no transaction stays open during that call.
func (e *Engine) withCommunityScope(ctx context.Context, use func(*scope) error) error {
	community := authz.CallerFrom(ctx).GetCommunity()
	var index db.Index
	var withdrawn []string
	for asked := false; ; asked = true {
		err := e.withScope(ctx, section.Of(community), func(s *scope) (err error) {
			if index, err = liveIndex(ctx, s.queries); err != nil {
				return err
			}
			if index.ID != 0 && index.WholeVersion() < community.GetWithdrawnVersion() && !asked {
				return errBehind
			}
			if err := s.withdraw(ctx, []int32{index.ID}, withdrawn); err != nil {
				return err
			}
			s.indexLanguages = map[int32]analysis.Language{index.ID: analysis.Language(index.Language)}
			s.addLanguageOf(index.ID)
			if err := s.include(ctx, index.ID, nil); err != nil {
				return err
			}
			return use(s)
		})
		if !errors.Is(err, errBehind) {
			return err
		}
		if withdrawn, err = e.withdrawnSince(ctx, []db.Index{index}); err != nil {
			return err
		}
	}
}

// include adds an index's documents in the scope's sections. It skips copies that came from an index in except.
func (s *scope) include(ctx context.Context, indexID int32, except map[int32]bool) error {
	index, err := s.store.Index(ctx, s.queries, indexID)
	if err != nil {
		return err
	}
	index = index.Without(s.withdrawn)
	visible := func(place segment.Place) bool { return s.sections.Has(place.Section) && !except[place.Index] }
	s.Include(index, visible)
	if len(s.indexLanguages) == 0 {
		return nil
	}
	for _, seg := range index {
		for i, place := range seg.Places {
			if seg.Live[i].Documents > 0 && visible(place) {
				s.addLanguageOf(place.Index)
			}
		}
	}
	return nil
}

// languageOf returns the language in which an index's documents, and their copies, were analysed.
func (s *scope) languageOf(indexID int32) analysis.Language {
	return cmp.Or(s.indexLanguages[indexID], analysis.English)
}

func (s *scope) addLanguageOf(indexID int32) {
	language := s.languageOf(indexID)
	if at, listed := slices.BinarySearch(s.languages, language); !listed {
		s.languages = slices.Insert(s.languages, at, language)
	}
}
