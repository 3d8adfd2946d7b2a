package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/retrieval"
	"github.com/hamlet/hamlet/services/search/internal/section"
	"github.com/hamlet/hamlet/services/search/internal/segment"
	"github.com/hamlet/hamlet/services/search/internal/store"
)

// scope is what one call searches: a community's index or the network's, as far as the caller may see it.
type scope struct {
	*retrieval.View
	queries  *db.Queries
	store    *store.Store
	site     links.Site
	sections section.Set
	// languages lists, sorted, the languages in which what it includes was indexed. It has at least one, and a community has only one.
	languages []analysis.Language
	// indexLanguages has the language of each index, but may lack those in English.
	indexLanguages map[int32]analysis.Language
	// namesCommunities has each result say where it is from.
	namesCommunities bool
	// withdrawn has the numbers of the documents, and of their copies, that the index has yet to drop.
	withdrawn []int64
	// loaded has every document that has been read, and so may be in the answer.
	loaded []db.Document
}

// within gives use an empty scope. All that it reads is one snapshot, from which no merge can take a segment.
func (e *Engine) within(ctx context.Context, sections section.Set, use func(*scope) error) error {
	return pgx.BeginTxFunc(ctx, e.Pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		s := &scope{queries: db.New(tx), store: e.Store, site: e.Site, sections: sections}
		s.View = retrieval.NewView(func(ctx context.Context, ids []segment.BlockID) ([]segment.Block, error) {
			return s.store.Blocks(ctx, s.queries, ids)
		})
		return use(s)
	})
}

// inCommunity gives use the caller's community. If the index lacks an edit, a move or a deletion, that
// takes a second snapshot, since no transaction stays open while the community service is asked which.
func (e *Engine) inCommunity(ctx context.Context, use func(*scope) error) error {
	community := authz.CallerFrom(ctx).GetCommunity()
	var index db.Index
	var withdrawn []string
	for asked := false; ; asked = true {
		err := e.within(ctx, section.Of(community), func(s *scope) (err error) {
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

// include adds an index's documents from the scope's sections, but not the copies of the excepted indexes.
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
	for _, part := range index {
		for i, place := range part.Places {
			if part.Live[i].Documents > 0 && visible(place) {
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
