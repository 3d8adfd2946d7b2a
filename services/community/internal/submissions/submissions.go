// Package submissions implements SubmissionService, which lets the web pages process a form once even if it is sent twice.
package submissions

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/emptypb"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements SubmissionService.
type Service struct {
	Writer *write.Writer
}

func (s *Service) BeginSubmission(ctx context.Context, req *communityv1.BeginSubmissionRequest) (*communityv1.Submission, error) {
	submission := &communityv1.Submission{}
	return submission, s.Writer.Personal(ctx, func(q *db.Queries) error {
		claimed, err := q.ClaimSubmission(ctx, req.GetId())
		if err != nil {
			return err
		}
		if claimed > 0 {
			submission.Claimed = true
			return nil
		}
		earlier, err := q.GetSubmission(ctx, req.GetId())
		if errors.Is(err, pgx.ErrNoRows) {
			return nil // The claim was given up just now. It counts as in progress, so the caller asks again.
		}
		submission.Outcome = earlier.Outcome
		submission.AgeSeconds = earlier.AgeSeconds
		return err
	})
}

func (s *Service) EndSubmission(ctx context.Context, req *communityv1.EndSubmissionRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Personal(ctx, func(q *db.Queries) error {
		if len(req.GetOutcome()) == 0 {
			return q.DeleteSubmission(ctx, req.GetId())
		}
		return q.SetSubmissionOutcome(ctx, req.GetOutcome(), req.GetId())
	})
}
