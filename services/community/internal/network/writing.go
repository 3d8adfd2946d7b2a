package network

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
)

func (s *Service) Ask(ctx context.Context, req *communityv1.AskRequest) (*communityv1.AskResponse, error) {
	category, err := openCategory(authz.CallerFrom(ctx), req.GetCategory())
	if err != nil {
		return nil, err
	}
	draft := &draftsv1.Draft{Category: &category, Title: &req.Title, Content: req.GetContent()}
	out, err := s.Gate.Submit(ctx, draft, req.GetIdempotencyKey())
	return &communityv1.AskResponse{QuestionId: out.GetTopicId(), Url: out.GetUrl(), Replayed: out.Replayed}, err
}

func openCategory(caller authz.Caller, slug string) (string, error) {
	for _, category := range caller.GetCommunity().GetCategories() {
		if slug == "" || slug == category.GetSlug() {
			return category.GetSlug(), nil
		}
	}
	return "", apierr.New(apierr.NotFound,
		"This community has no such category on the network. `list_communities` gives those that it has.")
}

func (s *Service) Answer(ctx context.Context, req *communityv1.AnswerRequest) (*communityv1.AnswerResponse, error) {
	ctx, topic, err := s.question(ctx, req.GetQuestionId())
	if err != nil {
		return nil, err
	}
	draft := &draftsv1.Draft{TopicId: &topic.ID, Content: req.GetContent()}
	out, err := s.Gate.Submit(ctx, draft, req.GetIdempotencyKey())
	return &communityv1.AnswerResponse{PostId: out.GetPostId(), Url: out.GetUrl(), Replayed: out.Replayed}, err
}
