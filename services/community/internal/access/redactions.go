package access

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/platform/database"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
)

func (s *Service) DescribeRedaction(
	ctx context.Context, req *accessv1.DescribeRedactionRequest,
) (*accessv1.DescribeRedactionResponse, error) {
	row, err := s.DB.GetRedaction(ctx, req.GetId())
	r := row.Redaction
	switch {
	case err != nil:
		return nil, database.OrMissing(err, "redaction")
	case r.IsDone():
		return nil, apierr.Missing("redaction")
	}
	described := &accessv1.DescribeRedactionResponse{
		CommunityId:    nullable.OrZero(r.CommunityID),
		Olds:           r.Olds,
		News:           r.News,
		Labels:         map[string]string{},
		ContentVersion: row.ContentVersion,
		PassStartedAt:  timestamppb.New(r.PassStartedAt),
	}
	if r.PersonID == nil {
		return described, nil
	}
	actors, err := s.DB.ListLabelsOfPerson(ctx, *r.PersonID)
	for _, actor := range actors {
		described.Labels[actor.ID] = actor.Label
	}
	return described, err
}
