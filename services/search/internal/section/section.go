// Package section defines the unit of visibility: a caller sees all of a section or none of it.
// A section's id is a category's, or the community's own for the articles that have no category.
package section

import accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"

// Name has the slugs of a section's community and, if it has one, its category.
type Name struct{ Community, Category string }

// Set has sections by their ids.
type Set map[string]Name

// Of returns the sections of communities, each of which lists only the categories that may be seen.
func Of(communities ...*accessv1.Community) Set {
	set := Set{}
	for _, community := range communities {
		set[community.GetId()] = Name{Community: community.GetSlug()}
		for _, category := range community.GetCategories() {
			set[category.GetId()] = Name{Community: community.GetSlug(), Category: category.GetSlug()}
		}
	}
	return set
}

// Has reports whether a section is in the set.
func (s Set) Has(id string) bool {
	_, ok := s[id]
	return ok
}
