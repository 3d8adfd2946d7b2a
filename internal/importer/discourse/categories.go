package discourse

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/gosimple/slug"

	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// category emits a category and those below it. A restricted one gets a group of its own, which starts empty.
func (r *reader) category(c category) {
	id := strconv.Itoa(c.ID)
	name := strings.Trim(fmt.Sprintf("%.50s", strings.ReplaceAll(slug.Make(cmp.Or(c.Slug, c.Name)), "_", "-")), "-")
	if name == "" || r.slugs[name] { // Two categories with one slug would be merged.
		name = cmp.Or(name, "category") + "-" + id
	}
	r.slugs[name] = true
	r.restricted[c.ID] = c.Restricted || r.restricted[c.ParentID]

	description, _ := r.html.Convert(c.Description)
	record := &communityv1.CategoryRecord{Slug: name, Name: c.Name, Description: fmt.Sprintf("%.1000s", description)}
	item := importer.Item{
		Noun: Categories, Label: name, Record: &communityv1.Record{Id: id, Kind: &communityv1.Record_Category{Category: record}},
	}
	if r.restricted[c.ID] {
		record.GroupIds, item.Record.Revision = []string{id}, "restricted"
		item.Warnings = []importer.Warning{
			{Reason: "they are restricted to new groups, to which you must add people", Places: []string{name}},
		}
		group := &communityv1.Record_Group{Group: &communityv1.GroupRecord{Slug: name, Name: c.Name}}
		r.Emit(importer.Item{Noun: "groups", Label: name, Record: &communityv1.Record{Id: id, Kind: group}})
	}
	r.Emit(item)
	for _, below := range c.Subcategories {
		below.ParentID = c.ID
		r.category(below)
	}
}

// requireCategory emits a category that the site's list left out.
func (r *reader) requireCategory(id int) error {
	if _, isKnown := r.restricted[id]; isKnown {
		return nil
	}
	details, err := fetch[categoryDetails](r.ctx, r.client, fmt.Sprintf("/c/%d/show.json", id))
	if err != nil {
		return err
	}
	details.Category.ID, details.Category.Subcategories = id, nil
	r.category(details.Category)
	return nil
}
