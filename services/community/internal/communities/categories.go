package communities

import (
	"cmp"
	"context"
	"strings"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/database"
	"github.com/hamlet/hamlet/internal/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) CreateCategory(ctx context.Context, req *communityv1.CreateCategoryRequest) (*communityv1.Category, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Category, error) {
		count, err := tx.CountCategories(ctx, tx.Caller.CommunityID())
		if err != nil {
			return nil, err
		}
		if count >= db.MaxCategories {
			return nil, apierr.New(apierr.InvalidRequest, "A community has at most %d categories.", db.MaxCategories)
		}
		return createCategory(ctx, tx, req)
	})
}

func createCategory(ctx context.Context, tx *write.Tx, req *communityv1.CreateCategoryRequest) (*communityv1.Category, error) {
	category := db.Category{
		ID: events.NewID(), CommunityID: authz.CallerFrom(ctx).CommunityID(),
		Slug: req.GetSlug(), Name: cmp.Or(req.GetName(), req.GetSlug()), Description: req.GetDescription(),
	}
	err := tx.InsertCategory(ctx, db.InsertCategoryParams{
		ID: category.ID, CommunityID: category.CommunityID, Slug: category.Slug, Name: category.Name, Description: category.Description,
	})
	if database.Violates(err, "categories_community_id_slug_key") {
		return nil, apierr.New(apierr.Conflict, "This community already has a category %q.", category.Slug)
	}
	if err != nil {
		return nil, err
	}
	groups := write.Distinct(req.GetGroups())
	tx.Audit(ctx, "category.created", category.ID, write.Details{"slug": category.Slug, "groups": strings.Join(groups, ",")})
	return showCategory(db.ListCategoriesRow{Category: category, Groups: groups}), restrict(ctx, tx, category, groups)
}

func restrict(ctx context.Context, tx *write.Tx, category db.Category, groups []string) error {
	found, err := tx.RestrictCategory(ctx, db.RestrictCategoryParams{CommunityID: category.CommunityID, CategoryID: category.ID, Groups: groups})
	if err == nil && found < int64(len(groups)) {
		return apierr.New(apierr.NotFound, "Not all of %q are groups of this community. Create the group first.", groups)
	}
	return err
}

func (s *Service) ListCategories(ctx context.Context, _ *communityv1.ListCategoriesRequest) (*communityv1.ListCategoriesResponse, error) {
	caller := authz.CallerFrom(ctx)
	rows, err := s.DB.ListCategories(ctx, caller.CommunityID(), caller.CategoryIDs())
	list := &communityv1.ListCategoriesResponse{}
	for _, row := range rows {
		list.Categories = append(list.Categories, showCategory(row))
	}
	return list, err
}

func showCategory(row db.ListCategoriesRow) *communityv1.Category {
	c := row.Category
	return &communityv1.Category{Id: c.ID, Slug: c.Slug, Name: c.Name, Description: c.Description, Groups: row.Groups}
}
