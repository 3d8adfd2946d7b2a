package communities

import (
	"cmp"
	"context"
	"strings"

	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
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
		ID:          events.NewID(),
		CommunityID: authz.CallerFrom(ctx).CommunityID(),
		Slug:        req.GetSlug(),
		Name:        cmp.Or(req.GetName(), req.GetSlug()),
		Description: req.GetDescription(),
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
	tx.Publishes(category.Name, category.Description)
	tx.Audit(ctx, "category.created", category.ID, write.Details{"slug": category.Slug, "groups": strings.Join(groups, ",")})
	return showCategory(db.ListCategoriesRow{Category: category, Groups: groups}), restrict(ctx, tx, category, groups)
}

func restrict(ctx context.Context, tx *write.Tx, category db.Category, groups []string) error {
	found, err := tx.RestrictCategory(ctx, db.RestrictCategoryParams{
		CommunityID: category.CommunityID,
		CategoryID:  category.ID,
		Groups:      groups,
	})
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

func (s *Service) GetCategory(ctx context.Context, req *communityv1.GetCategoryRequest) (*communityv1.Category, error) {
	row, err := findCategory(ctx, s.DB, req.GetSlug())
	return showCategory(row), err
}

func (s *Service) UpdateCategory(ctx context.Context, req *communityv1.UpdateCategoryRequest) (*communityv1.Category, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Category, error) {
		row, err := findCategory(ctx, tx.Queries, req.GetSlug())
		if err != nil {
			return nil, err
		}
		if err := etag.Check(req.GetVersion(), showCategory(row).GetVersion()); err != nil {
			return nil, err
		}
		c := &row.Category
		changes := write.Details{}
		write.Set(changes, "name", &c.Name, req.Name)
		write.SetText(changes, "description", &c.Description, req.Description)
		write.SetList(changes, "groups", &row.Groups, req.GetGroups(), req.GetUpdateMask())
		if len(changes) == 0 {
			return showCategory(row), tx.Unchanged()
		}
		tx.Publishes(c.Name, c.Description)
		tx.Audit(ctx, "category.updated", c.ID, changes)
		err = tx.UpdateCategory(ctx, db.UpdateCategoryParams{
			CommunityID: c.CommunityID,
			ID:          c.ID,
			Name:        c.Name,
			Description: c.Description,
		})
		if err != nil {
			return nil, err
		}
		if err := tx.OpenCategory(ctx, c.CommunityID, c.ID); err != nil {
			return nil, err
		}
		return showCategory(row), restrict(ctx, tx, *c, row.Groups)
	})
}

func (s *Service) DeleteCategory(ctx context.Context, req *communityv1.DeleteCategoryRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		row, err := findCategory(ctx, tx.Queries, req.GetSlug())
		if err != nil {
			return err
		}
		c := row.Category
		count, err := tx.CountCategories(ctx, c.CommunityID)
		if err != nil {
			return err
		}
		inUse, err := tx.CategoryHasContent(ctx, c.CommunityID, c.ID)
		switch {
		case err != nil:
			return err
		case inUse:
			return apierr.New(apierr.Conflict, "This category has topics or articles. Move or delete them first.")
		case count == 1:
			return apierr.New(apierr.Conflict, "This is the community's last category. Create another first.")
		}
		tx.Audit(ctx, "category.deleted", c.ID, write.Details{"slug": c.Slug})
		return tx.DeleteCategory(ctx, c.CommunityID, c.ID)
	})
}

func findCategory(ctx context.Context, q *db.Queries, slugOrID string) (db.ListCategoriesRow, error) {
	caller := authz.CallerFrom(ctx)
	if slug, isID := caller.CategorySlug(slugOrID); isID {
		slugOrID = slug
	}
	id, err := caller.CategoryID(slugOrID)
	if err != nil {
		return db.ListCategoriesRow{}, err
	}
	rows, err := q.ListCategories(ctx, caller.CommunityID(), []string{id})
	if len(rows) == 0 {
		return db.ListCategoriesRow{}, cmp.Or[error](err, apierr.Missing("category"))
	}
	return rows[0], nil
}

func showCategory(row db.ListCategoriesRow) *communityv1.Category {
	c := row.Category
	return &communityv1.Category{
		Id:          c.ID,
		Slug:        c.Slug,
		Name:        c.Name,
		Description: c.Description,
		Groups:      row.Groups,
		Version:     etag.Of(c.ID, c.Name, c.Description, strings.Join(row.Groups, ",")),
	}
}
