package engine

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

// descriptions has, by document id, what is not indexed: ratings, and who approved it.
type descriptions map[string]*communityv1.AnswerDescription

// describe asks the community service, so call it with no scope open.
func (e *Engine) describe(ctx context.Context, ids []string) (descriptions, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	response, err := e.Feed.DescribeAnswers(ctx, &communityv1.DescribeAnswersRequest{DocumentIds: ids})
	found := descriptions{}
	for _, description := range response.GetDescriptions() {
		found[description.GetDocumentId()] = description
	}
	return found, err
}

func (d descriptions) addTo(result *searchv1.Result) {
	description := d[result.GetSourceId()]
	result.HelpfulCount = description.GetStanding().GetHelpfulCount()
	result.Outdated = description.GetStanding().GetOutdated()
	result.OutdatedNote = description.GetStanding().GetOutdatedNote()
	result.ConfirmedAt = description.GetStanding().GetConfirmedAt()
	result.ApprovedBy = nullable.String(nullable.IfSet(description.GetApprovedBy()))
}
