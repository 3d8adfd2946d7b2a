package access

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// applyNetworkAccess gives the caller a non-member's access, whatever their role.
// The community is visible only if it is on the network.
func applyNetworkAccess(caller *accessv1.Caller, slug string, standing db.GetStandingRow) {
	who := authz.Caller{Caller: caller}
	caller.Label = nullable.OrZero(standing.Label)
	caller.Banned = standing.Banned
	caller.Role = apiv1.Role_ROLE_SIGNED_IN
	if who.IsAnonymous() {
		caller.Role = apiv1.Role_ROLE_ANYONE
	}
	switch {
	case slug == "":
	case nullable.OrZero(standing.Visibility) != "public" || *standing.Network == "closed":
		caller.Community = &accessv1.Community{}
	default:
		caller.Community = &accessv1.Community{Id: *standing.CommunityID, Slug: slug, Visible: true, Network: *standing.Network}
	}
	addVisibleCategories(who, standing)
}

// EnterOnNetwork returns the caller of a network RPC with their access to a community that the request did not name.
func EnterOnNetwork(ctx context.Context, q *db.Queries, slug string) (authz.Caller, error) {
	caller := proto.CloneOf(authz.CallerFrom(ctx).Caller)
	standing, err := q.GetStanding(ctx, db.GetStandingParams{ActorID: nullable.IfSet(caller.GetActorId()), Community: slug})
	if err != nil {
		return authz.Caller{}, err
	}
	applyNetworkAccess(caller, slug, standing)
	return authz.Caller{Caller: caller}, nil
}

// GetNetwork reads the version first, so that the list is never older than it says.
func (s *Service) GetNetwork(ctx context.Context, _ *accessv1.GetNetworkRequest) (*accessv1.Network, error) {
	version, err := s.DB.GetNetworkVersion(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.ListNetwork(ctx)
	list := &accessv1.Network{Version: version}
	var community *accessv1.Community
	for _, row := range rows {
		if row.ID != community.GetId() {
			community = &accessv1.Community{Id: row.ID, Slug: row.Slug, Visible: true, Network: row.Network}
			list.Communities = append(list.Communities, community)
		}
		if row.CategoryID != nil {
			community.Categories = append(community.Categories, &accessv1.Category{Id: *row.CategoryID, Slug: *row.CategorySlug})
		}
	}
	return list, err
}
