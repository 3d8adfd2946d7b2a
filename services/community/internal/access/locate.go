package access

import (
	"cmp"
	"context"

	"github.com/hamlet/hamlet/internal/api/apierr"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
)

func (s *Service) LocateContent(ctx context.Context, req *accessv1.LocateContentRequest) (*accessv1.LocateContentResponse, error) {
	rows, err := s.DB.LocateContent(ctx, req.GetCommunityId(), req.GetIds())
	if err != nil {
		return nil, err
	}
	categories, err := s.DB.ListCategoryRestrictions(ctx, req.GetCommunityId())
	if err != nil {
		return nil, err
	}
	if len(categories) == 0 { // A community always has one.
		return nil, apierr.Missing("community")
	}
	found := &accessv1.LocateContentResponse{}
	for _, row := range rows {
		found.Category = cmp.Or(found.GetCategory(), row.Category)
		if row.Deleted {
			found.DeletedIds = append(found.DeletedIds, row.ID)
		}
	}
	for _, category := range categories {
		if category.Restricted {
			found.RestrictedCategories = append(found.RestrictedCategories, category.Slug)
		}
	}
	return found, nil
}
