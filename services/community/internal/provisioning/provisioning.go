// Package provisioning implements ProvisioningService, through which an identity provider manages accounts.
package provisioning

import (
	"context"
	"crypto/subtle"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/ratelimit"
	"github.com/hamlet/hamlet/services/community/internal/secret"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements ProvisioningService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Limits *ratelimit.Limits
	// Token is empty if provisioning is off.
	Token string
	// Issuer is the single sign-on provider's, if there is one.
	Issuer string
}

func (s *Service) CheckProvisioningToken(ctx context.Context, _ *communityv1.CheckProvisioningTokenRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.checkToken(ctx)
}

// checkToken limits only wrong tokens, so that no limit can delay a deactivation.
func (s *Service) checkToken(ctx context.Context) error {
	if s.Token != "" && subtle.ConstantTimeCompare(secret.Hash(origin.From(ctx).Bearer()), secret.Hash(s.Token)) == 1 {
		return nil
	}
	if err := s.Limits.Charge(ctx, authz.Caller{}, apiv1.Budget_BUDGET_WRITES); err != nil {
		return err
	}
	return apierr.New(apierr.Unauthenticated, "SCIM takes the operator's HAMLET_SCIM_TOKEN, sent as `Authorization: Bearer …`.")
}

func (s *Service) GetProvisionedUser(
	ctx context.Context, req *communityv1.GetProvisionedUserRequest,
) (*communityv1.ProvisionedUser, error) {
	if err := s.checkToken(ctx); err != nil {
		return nil, err
	}
	row, err := find(ctx, s.DB, req.GetId())
	return show(row), err
}

func (s *Service) ListProvisionedUsers(
	ctx context.Context, req *communityv1.ListProvisionedUsersRequest,
) (*communityv1.ListProvisionedUsersResponse, error) {
	if err := s.checkToken(ctx); err != nil {
		return nil, err
	}
	page, err := s.pageOfIDs(ctx, req)
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.ListProvisionedUsers(ctx, page.IDs)
	list := &communityv1.ListProvisionedUsersResponse{Total: page.Total}
	for _, row := range rows {
		list.Users = append(list.Users, show(row))
	}
	return list, err
}

func (s *Service) pageOfIDs(ctx context.Context, req *communityv1.ListProvisionedUsersRequest) (db.PageProvisionedUsersRow, error) {
	start := req.GetOffset()
	end := start + req.GetLimit()
	if req.UserName == nil && req.ExternalId == nil && req.Email == nil {
		return s.DB.PageProvisionedUsers(ctx, start+1, end)
	}
	ids, err := s.DB.FindProvisionedUsers(ctx, db.FindProvisionedUsersParams{
		UserName: req.UserName, ExternalID: req.ExternalId, Email: req.Email,
	})
	total := int32(len(ids))
	return db.PageProvisionedUsersRow{Total: total, IDs: ids[min(start, total):min(end, total)]}, err
}

// find returns an account that the provider has not deleted.
func find(ctx context.Context, q *db.Queries, id string) (row db.ListProvisionedUsersRow, _ error) {
	parsed, err := uuid.Parse(id)
	if err != nil {
		return row, apierr.Missing("user")
	}
	userID, err := q.ResolveSCIMID(ctx, parsed.String())
	if err != nil {
		return row, err
	}
	rows, err := q.ListProvisionedUsers(ctx, []string{userID})
	switch {
	case err != nil:
		return row, err
	case len(rows) == 0 || rows[0].Deleted:
		return row, apierr.Missing("user")
	default:
		return rows[0], nil
	}
}

func show(row db.ListProvisionedUsersRow) *communityv1.ProvisionedUser {
	return &communityv1.ProvisionedUser{
		Id:         row.ScimID,
		Attributes: attributesOf(row),
		CreatedAt:  timestamppb.New(row.Actor.CreatedAt),
		UpdatedAt:  timestamppb.New(row.UpdatedAt),
	}
}

func attributesOf(row db.ListProvisionedUsersRow) *communityv1.ProvisionedAttributes {
	return &communityv1.ProvisionedAttributes{
		UserName:    &row.UserName,
		ExternalId:  &row.ExternalID,
		DisplayName: &row.DisplayName,
		GivenName:   &row.GivenName,
		FamilyName:  &row.FamilyName,
		Email:       &row.User.Email,
		Active:      new(row.User.DeactivatedAt == nil),
	}
}
