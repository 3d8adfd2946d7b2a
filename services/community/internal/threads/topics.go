package threads

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/slugs"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) CreateTopic(ctx context.Context, req *communityv1.CreateTopicRequest) (*communityv1.CreateTopicResponse, error) {
	draft := &draftsv1.Draft{Category: &req.Category, Title: &req.Title, Content: req.GetContent(), Tags: write.Distinct(req.GetTags())}
	if req.GetSolution() != "" {
		draft.Solution = &req.Solution
		draft.PostId = new(events.NewID())
		draft.Scopes = []string{topicScope, replyScope, solutionScope}
	}
	similarBesides := s.startFindingSimilar(ctx, req.GetTitle())
	out, err := s.Gate.Submit(ctx, draft, req.GetIdempotencyKey())
	if apierr.Is(err, apierr.ApprovalRequired) {
		held := apierr.From(err)
		held.Similar = similarBesides(held.Details["approval_id"])
		return nil, held
	}
	if err != nil {
		return nil, err
	}
	return &communityv1.CreateTopicResponse{
		TopicId:        out.GetTopicId(),
		Slug:           out.GetSlug(),
		Url:            out.GetUrl(),
		Title:          out.GetTitle(),
		Replayed:       out.Replayed,
		SolutionPostId: out.PostId,
		Similar:        similarBesides(out.GetTopicId()),
	}, nil
}

// PublishTopic is the [gate.Publisher] of a new topic.
func (s *Service) PublishTopic(ctx context.Context, tx *write.Tx, id string, draft *draftsv1.Draft) (*draftsv1.Published, error) {
	categoryID, err := tx.Caller.CategoryID(draft.GetCategory())
	if err != nil {
		return nil, err
	}
	unused, err := slugs.ForTopics(ctx, tx, draft.GetTitle())
	if err != nil {
		return nil, err
	}
	topic, err := tx.InsertTopic(ctx, db.InsertTopicParams{
		ID:          id,
		CommunityID: tx.Caller.CommunityID(),
		CategoryID:  categoryID,
		AuthorID:    tx.Caller.GetActorId(),
		Slug:        unused[0],
		Title:       draft.GetTitle(),
		Tags:        write.Distinct(draft.GetTags()),
	})
	if err != nil {
		return nil, err
	}
	err = insertPost(ctx, tx, db.InsertPostParams{
		ID:         id,
		TopicID:    id,
		Content:    draft.GetContent(),
		ViaNetwork: draft.GetViaNetwork(),
	})
	if err != nil {
		return nil, err
	}
	subject := s.subject(tx.Caller, topic, id, draft.GetContent())
	tx.Announce(ctx, eventtype.TopicCreated, subject, write.Details{"category": draft.GetCategory()})
	tx.Publishes(topic.Tags...)
	published := &draftsv1.Published{TopicId: &id, Slug: &topic.Slug, Url: &subject.Url, Title: &topic.Title}
	if draft.Solution == nil {
		return published, nil
	}
	published.PostId = draft.PostId
	solution := &draftsv1.Draft{TopicId: &id, PostId: draft.PostId, Content: draft.GetSolution()}
	if _, err := s.PublishReply(ctx, tx, draft.GetPostId(), solution); err != nil {
		return nil, err
	}
	_, err = s.PublishSolution(ctx, tx, "", solution)
	return published, err
}

func (s *Service) showTopic(caller authz.Caller, topic db.Topic, author string) *communityv1.Topic {
	category, _ := caller.CategorySlug(topic.CategoryID)
	shown := &communityv1.Topic{
		Id:             topic.ID,
		Slug:           topic.Slug,
		Title:          topic.Title,
		Category:       category,
		Tags:           topic.Tags,
		Author:         author,
		AuthorId:       topic.AuthorID,
		Url:            s.Site.Topic(caller.CommunitySlug(), topic.Slug),
		ReplyCount:     topic.ReplyCount,
		AnswerCount:    topic.AnswerCount,
		DuplicateOf:    nullable.String(topic.DuplicateOf),
		IsSolved:       topic.SolutionPostID != nil,
		Locked:         topic.Locked || topic.ReplyCount >= db.MaxReplies,
		CreatedAt:      timestamppb.New(topic.CreatedAt),
		LastActivityAt: timestamppb.New(topic.LastActivityAt),
		Version:        topicVersion(topic),
	}
	if topic.SourceName != "" {
		shown.Source = &communityv1.Source{Name: topic.SourceName, Id: topic.SourceID, Url: topic.SourceURL, License: topic.SourceLicense}
	}
	return shown
}
