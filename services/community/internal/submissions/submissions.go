// Package submissions implements SubmissionService, by which the pages carry out a form once however often it is sent.
package submissions

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/emptypb"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// Service implements SubmissionService.
type Service struct {
	DB *db.Queries
}

func (s *Service) BeginSubmission(ctx context.Context, req *communityv1.BeginSubmissionRequest) (*communityv1.Submission, error) {
	claimed, err := s.DB.ClaimSubmission(ctx, req.GetId())
	if err != nil {
		return nil, err
	}
	if claimed > 0 {
		return &communityv1.Submission{Claimed: true}, nil
	}
	// A claim that was given up just now counts as under way, so its caller asks again.
	earlier, err := s.DB.GetSubmission(ctx, req.GetId())
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, err
	}
	return &communityv1.Submission{Outcome: earlier.Outcome, AgeSeconds: earlier.AgeSeconds}, nil
}

func (s *Service) EndSubmission(ctx context.Context, req *communityv1.EndSubmissionRequest) (*emptypb.Empty, error) {
	if len(req.GetOutcome()) == 0 {
		return &emptypb.Empty{}, s.DB.DeleteSubmission(ctx, req.GetId())
	}
	return &emptypb.Empty{}, s.DB.SetSubmissionOutcome(ctx, req.GetOutcome(), req.GetId())
}
