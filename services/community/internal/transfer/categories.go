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

// category is a category that exists in the community.
type category = db.ListImportTargetsRow

// createGroup never reuses an existing group, whose members would gain access to the imported restricted content.
func (b *batch) createGroup(ctx context.Context, group *communityv1.GroupRecord) (string, error) {
	row := db.InsertGroupIfFreeParams{
		ID:          events.NewID(),
		CommunityID: b.communityID,
		Name:        cmp.Or(group.GetName(), group.GetSlug()),
	}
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
	if existing := b.categoryBySlug(record.GetSlug()); existing != nil && !existing.Restricted {
		inUse, err := b.inUse(ctx, existing.ID)
		switch {
		case err != nil:
			return "", err
		case !inUse:
			return existing.ID, b.reuseCategory(ctx, existing, record, groups)
		case len(groups) == 0:
			return existing.ID, nil
		}
	}
	if len(b.categories) >= db.MaxCategories {
		return "", refusal(fmt.Sprintf("the community has reached the limit of %d categories", db.MaxCategories))
	}
	added := category{ID: events.NewID(), Slug: record.GetSlug()}
	for n := 2; b.categoryBySlug(added.Slug) != nil; n++ {
		added.Slug = numbered(record.GetSlug(), n)
	}
	err = b.tx.InsertCategory(ctx, db.InsertCategoryParams{
		ID:          added.ID,
		CommunityID: b.communityID,
		Slug:        added.Slug,
		Name:        cmp.Or(record.GetName(), record.GetSlug()),
		Description: record.GetDescription(),
	})
	if err != nil {
		return "", err
	}
	err = b.restrict(ctx, "category.created", &added, groups)
	b.categories = append(b.categories, added)
	return added.ID, err
}

// reuseCategory reuses an empty category, so that an export's "general" and "support" replace a new community's defaults.
func (b *batch) reuseCategory(ctx context.Context, c *category, record *communityv1.CategoryRecord, groups []string) error {
	err := b.tx.UpdateCategory(ctx, db.UpdateCategoryParams{
		CommunityID: b.communityID, ID: c.ID, Name: cmp.Or(record.GetName(), c.Slug), Description: record.GetDescription(),
	})
	if err != nil {
		return err
	}
	return b.restrict(ctx, "category.updated", c, groups)
}

// removeCategory deletes a default category of a new community. It does nothing once the community has content.
func (b *batch) removeCategory(ctx context.Context, removal *communityv1.CategoryRemovalRecord) (status, error) {
	found := b.categoryBySlug(removal.GetSlug())
	if found == nil || found.Restricted || len(b.categories) == 1 || len(b.newTopics)+len(b.newArticles) > 0 {
		return unchanged, nil
	}
	id := found.ID
	inUse, err := b.tx.CommunityHasContent(ctx, b.communityID)
	if err != nil || inUse {
		return unchanged, err
	}
	b.tx.Audit(ctx, "category.deleted", id, write.Details{"slug": found.Slug})
	b.categories = slices.DeleteFunc(b.categories, func(c category) bool { return c.ID == id })
	return removed, b.tx.DeleteCategory(ctx, b.communityID, id)
}

func (b *batch) restrict(ctx context.Context, action string, c *category, groups []string) error {
	b.tx.Audit(ctx, action, c.ID, write.Details{"slug": c.Slug, "groups": strings.Join(groups, ",")})
	count, err := b.tx.RestrictCategory(ctx, db.RestrictCategoryParams{
		CommunityID: b.communityID,
		CategoryID:  c.ID,
		Groups:      groups,
	})
	c.Restricted = count > 0
	return err
}

func (b *batch) inUse(ctx context.Context, categoryID string) (bool, error) {
	hasTopic := slices.ContainsFunc(b.newTopics, func(t db.CopyTopicsParams) bool { return t.CategoryID == categoryID })
	hasArticle := slices.ContainsFunc(b.newArticles, func(a db.CopyArticlesParams) bool {
		return a.CategoryID != nil && *a.CategoryID == categoryID
	})
	if hasTopic || hasArticle {
		return true, nil
	}
	return b.tx.CategoryHasContent(ctx, b.communityID, categoryID)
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
	slugs, err := b.tx.FindGroupSlugs(ctx, b.communityID, ids)
	if err == nil && len(slugs) < len(ids) {
		return nil, refusal("one of its groups has been deleted")
	}
	return slugs, err
}

// findCategory returns the id of a category, given its id at the source or else its slug here. Given neither, it returns "".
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

// checkRestriction keeps restricted content out of open categories, whatever has changed at either end since an earlier import.
func (b *batch) checkRestriction(categoryID string, restricted bool) error {
	if restricted && !b.isRestricted(categoryID) {
		return refusal("comes from a restricted category, and its place here is open to all")
	}
	return nil
}

// isExposed reports whether a stored topic or article is now restricted at its source but in an open category here.
func (b *batch) isExposed(earlier target, categoryID string, record *communityv1.Record) bool {
	return record.GetRestricted() && !b.isRestricted(categoryID) && !earlier.isNewerThan(record)
}

// restrictedCategory returns the id of the record's category if that is restricted here, and otherwise "".
func (b *batch) restrictedCategory(record *communityv1.Record) string {
	topic := record.GetTopic()
	article := record.GetArticle()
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
	const maxLength = 63
	if n == 1 {
		return slug
	}
	suffix := "-" + strconv.Itoa(n)
	return strings.TrimRight(slug[:min(len(slug), maxLength-len(suffix))], "-") + suffix
}
