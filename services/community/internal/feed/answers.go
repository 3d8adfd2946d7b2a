package feed

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func (s *Service) DescribeAnswers(
	ctx context.Context, req *communityv1.DescribeAnswersRequest,
) (*communityv1.DescribeAnswersResponse, error) {
	rows, err := db.New(s.Pool).DescribeAnswers(ctx, req.GetDocumentIds())
	response := &communityv1.DescribeAnswersResponse{}
	for _, row := range rows {
		if row == (db.DescribeAnswersRow{ID: row.ID}) {
			continue
		}
		response.Descriptions = append(response.Descriptions, &communityv1.AnswerDescription{
			DocumentId: row.ID,
			ApprovedBy: nullable.IfSet(row.Approver),
			Standing: &communityv1.Standing{
				HelpfulCount: row.HelpfulCount,
				Outdated:     row.Outdated,
				OutdatedNote: nullable.String(row.PublicNote),
				ConfirmedAt:  nullable.Timestamp(row.ConfirmedAt),
			},
		})
	}
	return response, err
}
