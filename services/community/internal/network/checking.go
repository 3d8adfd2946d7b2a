package network

import (
	"context"

	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func (s *Service) CheckAnswer(ctx context.Context, req *communityv1.CheckAnswerRequest) (*communityv1.CheckAnswerResponse, error) {
	return s.Questions.Check(ctx, req, networkView{s})
}

// networkView shows the questions that are on the network, and the caller's own that are held on their way there.
type networkView struct{ *Service }

func (v networkView) FindTopic(ctx context.Context, id string) (context.Context, db.Topic, error) {
	return v.question(ctx, id)
}

func (v networkView) ShowsHeldWrite(ctx context.Context, approval *approvalsv1.Approval) (bool, error) {
	asker, err := access.EnterOnNetwork(ctx, v.DB, approval.GetCommunity())
	opensThread := approval.GetDraft().GetTopicId() == ""
	return opensThread && asker.GetCommunity().GetVisible(), err
}
