package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/hamlet/hamlet/internal/authz"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/lexeme"
	"github.com/hamlet/hamlet/services/search/internal/network"
	"github.com/hamlet/hamlet/services/search/internal/rank"
)

// maxJoining bounds the work when many communities open at once. The smaller ones are soon copied.
const maxJoining = 8

func (e *Engine) FindAnswer(ctx context.Context, req *searchv1.FindAnswerRequest) (*searchv1.SuggestAnswerResponse, error) {
	open := e.openScope
	if authz.CallerFrom(ctx).GetCommunity() == nil {
		open = e.openNetwork
	}
	q := readQuestion(req.GetQuestion())
	s, err := open(ctx, q.terms())
	if err != nil {
		return nil, err
	}
	s.namesCommunities = true
	return e.suggest(ctx, s, q, req.GetLimit())
}

// openNetwork searches the copies. They follow the network's list only after a while,
// so it hides those that should have gone, and reads the originals of those that are still to come.
func (e *Engine) openNetwork(ctx context.Context, terms []string) (scope, error) {
	list, err := e.network.At(ctx, authz.CallerFrom(ctx).GetNetworkVersion())
	if err != nil {
		return scope{}, err
	}
	unsettled, err := e.unsettled(ctx, list)
	if err != nil {
		return scope{}, err
	}
	sums, err := e.queries.GetIndex(ctx, db.NetworkIndexID)
	if err != nil {
		return scope{}, err
	}
	s := scope{indexID: sums.ID, space: lexeme.Network, corpus: corpusOf(sums), communities: list.Communities, visible: filter{table: "copies"}}

	indexIDs, sections := []int32{}, []string{}
	slices.SortFunc(unsettled, func(x, y db.Index) int { return cmp.Compare(y.Documents, x.Documents) })
	for _, index := range unsettled {
		due := list.Sections(index)
		indexIDs, sections = append(indexIDs, index.ID), append(sections, due...)
		if len(due) > 0 && index.Documents > 0 && len(s.joining) < maxJoining {
			s.joining = append(s.joining, scopeOf(index, list.Communities[index.CommunityID]))
			s.corpus.Documents += index.Documents
			s.corpus.TitleLength += index.TitleLength
			s.corpus.BodyLength += index.BodyLength
		}
	}
	s.visible.require("(index_id <> ALL("+s.visible.bind(indexIDs)+") OR section_id = ANY(%s))", sections)
	return s, e.loadFrequencies(ctx, s, terms)
}

// unsettled hurries the indexer on, and costs nothing once that has caught up with the list.
func (e *Engine) unsettled(ctx context.Context, list *network.List) ([]db.Index, error) {
	if e.settled.Load() == list {
		return nil, nil
	}
	indexes, err := e.queries.ListIndexes(ctx)
	if err != nil {
		return nil, err
	}
	unsettled := list.Unsettled(indexes)
	if len(unsettled) == 0 {
		e.settled.Store(list)
	}
	for _, index := range unsettled {
		if index.State != "retired" {
			e.hurry(index.CommunityID)
		}
	}
	return unsettled, nil
}

// gatherJoining chooses where to look by the community's own statistics, and scores by the network's.
func (e *Engine) gatherJoining(ctx context.Context, found hits, by ranking, joining scope, q question) error {
	probes := planProbes(joining.space, rank.NewScorer(joining.corpus, q.bag).Terms, joining.corpus.Documents, maxCandidates)
	return e.gather(ctx, found, by, joining.visible, probes, maxCandidates)
}
