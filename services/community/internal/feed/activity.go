package feed

import (
	"context"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func (s *Service) DescribeActivity(
	ctx context.Context, req *communityv1.DescribeActivityRequest,
) (*communityv1.DescribeActivityResponse, error) {
	rows, err := db.New(s.Pool).DescribeActivity(ctx, req.GetCommunityId(), req.GetSince().AsTime())
	response := &communityv1.DescribeActivityResponse{}
	for i, row := range rows {
		activity := &communityv1.Activity{TopicsOpened: row.TopicsOpened}
		if row.Answered > 0 {
			activity.MedianSecondsToAnswer = &row.MedianSeconds
		}
		if i == len(rows)-1 {
			response.Total = activity
		} else {
			activity.Week = timestamppb.New(row.Week)
			response.Weeks = append(response.Weeks, activity)
		}
	}
	return response, err
}

func (s *Service) CountDeflections(ctx context.Context, req *communityv1.CountDeflectionsRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, db.New(s.Pool).CountDeflections(ctx, req.GetCommunityId(), req.GetDocumentIds())
}
