// Package network caches which communities and categories are on the network, for the indexer and the engine.
package network

import (
	"maps"
	"slices"

	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/section"
)

// List is what was on the network at one moment. It never changes.
type List struct {
	// All has the sections of every community.
	All section.Set

	byCommunity map[string][]string
	version     string
}

func newList(network *accessv1.Network) *List {
	list := &List{
		All:         section.Of(network.GetCommunities()...),
		byCommunity: map[string][]string{},
		version:     network.GetVersion(),
	}
	for _, community := range network.GetCommunities() {
		list.byCommunity[community.GetId()] = slices.Sorted(maps.Keys(section.Of(community)))
	}
	return list
}

// Sections lists, sorted, the sections of an index that belong on the network.
func (l *List) Sections(index db.Index) []string {
	return append([]string{}, l.byCommunity[index.CommunityID]...)
}

// IsBehind reports whether an index's copies do not match the list yet.
func (l *List) IsBehind(index db.Index) bool {
	return index.RecopyAfter != nil || !slices.Equal(index.Sections, l.byCommunity[index.CommunityID])
}

// Unindexed returns the listed communities that have no live index among these.
func (l *List) Unindexed(indexes []db.Index) []string {
	unindexed := maps.Clone(l.byCommunity)
	for _, index := range indexes {
		if index.State == db.Live {
			delete(unindexed, index.CommunityID)
		}
	}
	return slices.Collect(maps.Keys(unindexed))
}
