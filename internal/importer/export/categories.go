package export

import (
	"slices"

	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// defaultCategories removes the categories that a new community starts with, if the export does not have them.
type defaultCategories struct {
	exported []string // slugs
}

// watch sees each record before it is sent. The categories come together, ahead of all content.
func (d *defaultCategories) watch(record *communityv1.Record, emit func(importer.Item) error) error {
	switch {
	case record == nil:
		return nil
	case record.GetCategory() == nil:
		return d.removeAbsent(emit)
	}
	d.exported = append(d.exported, record.GetCategory().GetSlug())
	return nil
}

func (d *defaultCategories) removeAbsent(emit func(importer.Item) error) error {
	exported := d.exported
	d.exported = nil
	for _, slug := range []string{"general", "support"} {
		if len(exported) == 0 || slices.Contains(exported, slug) {
			continue
		}
		removal := &communityv1.Record_CategoryRemoval{CategoryRemoval: &communityv1.CategoryRemovalRecord{Slug: slug}}
		err := emit(importer.Item{
			Noun: "default categories", Label: slug, RemovalReason: "the exported community did not have it",
			Record: &communityv1.Record{Id: slug, Kind: removal},
		})
		if err != nil {
			return err
		}
	}
	return nil
}
