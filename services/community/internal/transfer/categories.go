package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// category is one of the community's.
type category = db.ListImportTargetsRow

// createGroup never reuses a group, whose members would come to see what was restricted to others.
func (b *batch) createGroup(ctx context.Context, group *communityv1.GroupRecord) (string, error) {
	row := db.InsertGroupIfFreeParams{ID: events.NewID(), CommunityID: b.tx.Caller.CommunityID(), Name: cmp.Or(group.GetName(), group.GetSlug())}
	for n := 1; ; n++ {
		row.Slug = numbered(group.GetSlug(), n)
		inserted, err := b.tx.InsertGroupIfFree(ctx, row)
		if err != nil {
			return "", err
		}
		if inserted > 0 {
			b.tx.Audit(ctx, "group.created", row.ID, write.Details{"slug": row.Slug})
			return row.ID, nil
		}
	}
}

func (b *batch) createCategory(ctx context.Context, record *communityv1.CategoryRecord) (string, error) {
	groups, err := b.groupSlugs(ctx, record.GetGroupIds())
	if err != nil {
		return "", err
	}
	if namesake := b.categoryBySlug(record.GetSlug()); namesake != nil && !namesake.Restricted {
		inUse, err := b.inUse(ctx, namesake.ID)
		switch {
		case err != nil:
			return "", err
		case !inUse:
			return namesake.ID, b.takeOver(ctx, namesake, record, groups)
		case len(groups) == 0:
			return namesake.ID, nil
		}
	}
	if len(b.categories) >= db.MaxCategories {
		return "", refusal(fmt.Sprintf("the community has reached the limit of %d categories", db.MaxCategories))
	}
	added := category{ID: events.NewID(), Slug: record.GetSlug()}
	for n := 2; b.categoryBySlug(added.Slug) != nil; n++ {
		added.Slug = numbered(record.GetSlug(), n)
	}
	if err := b.tx.InsertCategory(ctx, db.InsertCategoryParams{
		ID: added.ID, CommunityID: b.tx.Caller.CommunityID(), Slug: added.Slug,
		Name: cmp.Or(record.GetName(), record.GetSlug()), Description: record.GetDescription(),
	}); err != nil {
		return "", err
	}
	err = b.restrict(ctx, "category.created", &added, groups)
	b.categories = append(b.categories, added)
	return added.ID, err
}

// takeOver is what lets an export's "general" and "support" become those that a new community starts with.
func (b *batch) takeOver(ctx context.Context, c *category, record *communityv1.CategoryRecord, groups []string) error {
	if err := b.tx.UpdateCategory(ctx, db.UpdateCategoryParams{
		CommunityID: b.tx.Caller.CommunityID(), ID: c.ID, Name: cmp.Or(record.GetName(), c.Slug), Description: record.GetDescription(),
	}); err != nil {
		return err
	}
	return b.restrict(ctx, "category.updated", c, groups)
}

// removeCategory undoes a default of a new community, and leaves alone one that is in use.
func (b *batch) removeCategory(ctx context.Context, removal *communityv1.CategoryRemovalRecord) (status, error) {
	found := b.categoryBySlug(removal.GetSlug())
	if found == nil || found.Restricted || len(b.categories) == 1 || len(b.newTopics)+len(b.newArticles) > 0 {
		return unchanged, nil
	}
	communityID, id := b.tx.Caller.CommunityID(), found.ID
	if inUse, err := b.tx.CommunityHasContent(ctx, communityID); err != nil || inUse {
		return unchanged, err
	}
	b.tx.Audit(ctx, "category.deleted", id, write.Details{"slug": found.Slug})
	b.categories = slices.DeleteFunc(b.categories, func(c category) bool { return c.ID == id })
	return removed, b.tx.DeleteCategory(ctx, communityID, id)
}

func (b *batch) restrict(ctx context.Context, action string, c *category, groups []string) error {
	b.tx.Audit(ctx, action, c.ID, write.Details{"slug": c.Slug, "groups": strings.Join(groups, ",")})
	count, err := b.tx.RestrictCategory(ctx, db.RestrictCategoryParams{CommunityID: b.tx.Caller.CommunityID(), CategoryID: c.ID, Groups: groups})
	c.Restricted = count > 0
	return err
}

func (b *batch) inUse(ctx context.Context, categoryID string) (bool, error) {
	if slices.ContainsFunc(b.newTopics, func(t db.CopyTopicsParams) bool { return t.CategoryID == categoryID }) ||
		slices.ContainsFunc(b.newArticles, func(a db.CopyArticlesParams) bool { return a.CategoryID != nil && *a.CategoryID == categoryID }) {
		return true, nil
	}
	return b.tx.CategoryHasContent(ctx, b.tx.Caller.CommunityID(), categoryID)
}

// groupSlugs refuses a category that lacks any of its groups, which could leave it open.
func (b *batch) groupSlugs(ctx context.Context, sourceIDs []string) ([]string, error) {
	var ids []string
	for _, sourceID := range write.Distinct(sourceIDs) {
		id, err := b.find(key{groupKind, sourceID}, "one of its groups")
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	slugs, err := b.tx.FindGroupSlugs(ctx, b.tx.Caller.CommunityID(), ids)
	if err == nil && len(slugs) < len(ids) {
		return nil, refusal("one of its groups has been deleted")
	}
	return slugs, err
}

// findCategory returns the id of the source's category or else of the community's, and for neither "".
func (b *batch) findCategory(sourceID, slug string) (string, error) {
	switch {
	case sourceID != "":
		id, err := b.find(key{categoryKind, sourceID}, "its category")
		if err == nil && !b.hasCategory(id) {
			return "", refusal("its category has been deleted")
		}
		return id, err
	case slug == "":
		return "", nil
	}
	if c := b.categoryBySlug(slug); c != nil {
		return c.ID, nil
	}
	return "", refusal(fmt.Sprintf("this community has no category %.63q", slug))
}

// checkPlace keeps restricted content out of open categories, whatever has changed at either end since an earlier import.
func (b *batch) checkPlace(categoryID string, restricted bool) error {
	if restricted && !b.isRestricted(categoryID) {
		return refusal("comes from a restricted category, and its place here is open to all")
	}
	return nil
}

// isExposed is true of a stored topic or article that its source now restricts, and whose category here is open.
func (b *batch) isExposed(earlier target, categoryID string, record *communityv1.Record) bool {
	return record.GetRestricted() && !b.isRestricted(categoryID) && !earlier.outdates(record)
}

// restrictedCategory returns the id of the category that a topic's or an article's record names, or "" unless that is restricted here.
func (b *batch) restrictedCategory(record *communityv1.Record) string {
	topic, article := record.GetTopic(), record.GetArticle()
	id, err := b.findCategory(cmp.Or(topic.GetCategoryId(), article.GetCategoryId()), cmp.Or(topic.GetCategory(), article.GetCategory()))
	if err != nil || !b.isRestricted(id) {
		return ""
	}
	return id
}

func stillOpen(id string) error {
	return exposureError{id: id, reason: "is restricted at its source, and open to all here: move it, or restrict its category"}
}

func (b *batch) isRestricted(id string) bool {
	return slices.ContainsFunc(b.categories, func(c category) bool { return c.ID == id && c.Restricted })
}

func (b *batch) hasCategory(id string) bool {
	return slices.ContainsFunc(b.categories, func(c category) bool { return c.ID == id })
}

func (b *batch) categoryBySlug(slug string) *category {
	if i := slices.IndexFunc(b.categories, func(c category) bool { return c.Slug == slug }); i >= 0 {
		return &b.categories[i]
	}
	return nil
}

// numbered is the nth choice for a group's or category's slug.
func numbered(slug string, n int) string {
	const longest = 63
	if n == 1 {
		return slug
	}
	suffix := "-" + strconv.Itoa(n)
	return strings.TrimRight(slug[:min(len(slug), longest-len(suffix))], "-") + suffix
}
