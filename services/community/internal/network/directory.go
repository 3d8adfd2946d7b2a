package network

import (
	"context"
	"strings"

	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func (s *Service) ListNetworkCommunities(
	ctx context.Context, req *communityv1.ListNetworkCommunitiesRequest,
) (*communityv1.ListNetworkCommunitiesResponse, error) {
	page, err := paging.Parse(withDefaultLimit{req})
	if err != nil {
		return nil, err
	}
	patterns := []string{}
	for word := range strings.FieldsSeq(req.GetQuery()) {
		patterns = append(patterns, database.Containing(word))
	}
	rows, err := s.DB.ListNetworkCommunities(ctx, db.ListNetworkCommunitiesParams{
		Patterns: patterns,
		After:    page.After.Text,
		RowLimit: page.Rows(),
	})
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	open, err := s.DB.ListOpenCategories(ctx, ids)
	categories := map[string][]*communityv1.NetworkCommunity_Category{}
	for _, c := range open {
		categories[c.CommunityID] = append(categories[c.CommunityID], &communityv1.NetworkCommunity_Category{
			Slug:        c.Slug,
			Name:        c.Name,
			Description: c.Description,
		})
	}
	list, next := paging.Cut(page, rows, func(c db.NetworkCommunity) (*communityv1.NetworkCommunity, paging.Key) {
		return &communityv1.NetworkCommunity{
			Slug:        c.Slug,
			Name:        c.Name,
			Description: c.Description,
			Network:     c.Network,
			Categories:  categories[c.ID],
			Url:         s.Site.Community(c.Slug),
		}, paging.Key{Text: c.Slug}
	})
	return &communityv1.ListNetworkCommunitiesResponse{Communities: list, NextCursor: next}, err
}

type withDefaultLimit struct {
	*communityv1.ListNetworkCommunitiesRequest
}

func (withDefaultLimit) GetLimit() int32 { return 0 }
