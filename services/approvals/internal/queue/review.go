package queue

import (
	"context"
	"fmt"
	"time"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/hidden"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

const (
	threadChars    = 50_000
	questionChars  = 2000
	searchPatience = 2 * time.Second
)

// review asks the other services with the moderator's own credential.
func (s *Service) review(ctx context.Context, h held) (*approvalsv1.Review, error) {
	record, err := s.DB.GetRecord(ctx, h.CommunityID, h.RequesterID)
	if err != nil {
		return nil, err
	}
	review := &approvalsv1.Review{
		Record: &approvalsv1.Record{Approved: record.Approved, Edited: record.Edited, Rejected: record.Rejected, Pending: record.Pending},
	}
	if topicID := h.draft.GetTopicId(); topicID != "" {
		review.Thread, err = s.Threads.GetTopic(ctx, &communityv1.GetTopicRequest{Community: h.CommunitySlug, TopicId: topicID, MaxChars: new(int32(threadChars))})
		if err != nil && !apierr.Is(err, apierr.NotFound) {
			return nil, err
		}
	}
	if makesPost := h.draft.GetPostId() == ""; makesPost && h.Status == pending {
		if review.Duplicates, err = s.duplicates(ctx, h); err != nil {
			s.Log.WarnContext(ctx, "an approval is shown without its duplicates", "error", err)
		}
	}
	return review, nil
}

// duplicates tries a topic's title alone first, since search is surest of short questions.
func (s *Service) duplicates(ctx context.Context, h held) (*searchv1.SuggestAnswerResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, searchPatience)
	defer cancel()
	ask := func(question string) (*searchv1.SuggestAnswerResponse, error) {
		return s.Search.SuggestAnswer(ctx, &searchv1.SuggestAnswerRequest{Community: h.CommunitySlug, Question: question, Limit: new(int32(3))})
	}
	title := h.draft.GetTitle()
	if title != "" {
		if found, err := ask(title); err != nil || found.GetConfidence() != "low" {
			return found, err
		}
	}
	return ask(fmt.Sprintf("%s\n%.*s", title, questionChars, h.draft.GetContent()))
}

func hiddenIn(draft *draftsv1.Draft) (found []*approvalsv1.HiddenText) {
	const most, charsOfEach = 20, 500
	for _, field := range []struct{ name, text string }{{"title", draft.GetTitle()}, {"content", draft.GetContent()}} {
		for piece := range hidden.Split(field.text) {
			if len(found) == most {
				return found
			}
			if piece.Kind != "" {
				found = append(found, &approvalsv1.HiddenText{Field: field.name, Kind: string(piece.Kind), Text: fmt.Sprintf("%.*s", charsOfEach, piece.Text)})
			}
		}
	}
	return found
}
