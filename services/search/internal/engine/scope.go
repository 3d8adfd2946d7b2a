package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/hamlet/hamlet/internal/authz"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/lexeme"
	"github.com/hamlet/hamlet/services/search/internal/rank"
)

// scope is what one call searches: a community's index or the network's, as far as the caller may see it.
type scope struct {
	indexID int32
	space   lexeme.Space
	corpus  rank.Corpus
	visible filter
	// communities has each by its id, with the categories that the caller may see.
	communities map[string]*accessv1.Community
	// joining has the communities that are on the network and not yet wholly in its index.
	joining []scope
	// namesCommunities has each result say where it is from.
	namesCommunities bool
}

// openScope opens the caller's community.
func (e *Engine) openScope(ctx context.Context, terms []string) (scope, error) {
	index, err := e.liveIndex(ctx)
	if err != nil {
		return scope{}, err
	}
	s := scopeOf(index, authz.CallerFrom(ctx).GetCommunity())
	return s, e.loadFrequencies(ctx, s, terms)
}

func scopeOf(index db.Index, community *accessv1.Community) scope {
	return scope{
		indexID:     index.ID,
		space:       lexeme.SpaceOf(index.ID),
		corpus:      corpusOf(index),
		visible:     visibleIn(index.ID, community),
		communities: map[string]*accessv1.Community{community.GetId(): community},
	}
}

func corpusOf(index db.Index) rank.Corpus {
	return rank.Corpus{Documents: index.Documents, TitleLength: index.TitleLength, BodyLength: index.BodyLength, Frequency: map[string]int64{}}
}

// loadFrequencies makes the scope's corpus cover more terms. It counts the communities
// that are joining too, whose words would otherwise seem rare and score too high.
func (e *Engine) loadFrequencies(ctx context.Context, s scope, terms []string) error {
	rows, err := e.queries.GetFrequencies(ctx, s.indexID, terms)
	if err != nil {
		return err
	}
	total := make(map[string]int64, len(rows))
	for _, row := range rows {
		total[row.Term] = int64(row.Documents)
	}
	for _, joining := range s.joining {
		if err := e.loadFrequencies(ctx, joining, terms); err != nil {
			return err
		}
		for _, term := range slices.Compact(slices.Sorted(slices.Values(terms))) {
			total[term] += joining.corpus.Frequency[term]
		}
	}
	maps.Copy(s.corpus.Frequency, total)
	return nil
}

// place returns the slugs of a document's community and category, and whether the caller may see it.
func (s scope) place(d document) (community, category string, visible bool) {
	home, visible := s.communities[d.CommunityID]
	if d.CategoryID == nil {
		return home.GetSlug(), "", visible
	}
	for _, c := range home.GetCategories() {
		if c.GetId() == *d.CategoryID {
			return home.GetSlug(), c.GetSlug(), true
		}
	}
	return "", "", false
}
