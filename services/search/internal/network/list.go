// Package network remembers what is on the network, for the indexer and the engine alike.
package network

import (
	"slices"

	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
)

// List is what was on the network at one moment. It never changes.
type List struct {
	// Communities is keyed by id.
	Communities map[string]*accessv1.Community

	version string
}

func newList(network *accessv1.Network) *List {
	list := &List{version: network.GetVersion(), Communities: map[string]*accessv1.Community{}}
	for _, community := range network.GetCommunities() {
		list.Communities[community.GetId()] = community
	}
	return list
}

// Sections lists, sorted, the parts of an index that belong on the network.
// A section is a category's id, or the community's own for the articles that have no category.
func (l *List) Sections(index db.Index) []string {
	sections := []string{}
	if community, ok := l.Communities[index.CommunityID]; ok && index.State == "live" {
		sections = append(sections, community.GetId())
		for _, category := range community.GetCategories() {
			sections = append(sections, category.GetId())
		}
	}
	slices.Sort(sections)
	return sections
}

// Unsettled picks the indexes whose copies are not yet what the list calls for.
// A listed community that has no live index is given as an empty one.
func (l *List) Unsettled(indexes []db.Index) []db.Index {
	var unsettled []db.Index
	indexed := make(map[string]bool, len(indexes))
	for _, index := range indexes {
		if index.State == "live" {
			indexed[index.CommunityID] = true
		}
		if index.RecopyAfter != nil || !slices.Equal(index.Sections, l.Sections(index)) {
			unsettled = append(unsettled, index)
		}
	}
	for id := range l.Communities {
		if !indexed[id] {
			unsettled = append(unsettled, db.Index{CommunityID: id})
		}
	}
	return unsettled
}
