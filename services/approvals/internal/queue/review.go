package queue

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/text/hidden"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

const (
	maxThreadChars   = 50_000
	maxQuestionChars = 2000
	searchTimeout    = 2 * time.Second
)

// review gathers the context that a reviewer needs to decide. It calls the other services with the reviewer's credential.
func (s *Service) review(ctx context.Context, h held) (*approvalsv1.Review, error) {
	record, err := s.DB.GetRecord(ctx, h.CommunityID, h.RequesterID)
	if err != nil {
		return nil, err
	}
	review := &approvalsv1.Review{
		Record: &approvalsv1.Record{Approved: record.Approved, Edited: record.Edited, Rejected: record.Rejected, Pending: record.Pending},
	}
	if topicID := h.draft.GetTopicId(); topicID != "" {
		review.Thread, err = s.Threads.GetTopic(ctx, &communityv1.GetTopicRequest{
			Community: h.CommunitySlug,
			TopicId:   topicID,
			MaxChars:  new(int32(maxThreadChars)),
		})
		if err != nil && !apierr.Is(err, apierr.NotFound) {
			return nil, err
		}
	}
	if postID := cmp.Or(h.draft.GetParentPostId(), h.draft.GetPostId()); postID != "" {
		review.Post, err = s.Threads.GetPost(ctx, &communityv1.GetPostRequest{Community: h.CommunitySlug, PostId: postID})
		if err != nil && !apierr.Is(err, apierr.NotFound) {
			return nil, err
		}
	}
	if h.Status == pending {
		review.Obstacle = s.obstacle(ctx, h, h.draft)
	}
	if h.kind().GetCreatesPost() && h.Status == pending {
		review.Duplicates, err = s.duplicates(ctx, h)
		if err != nil {
			s.Log.WarnContext(ctx, "searching for an approval's duplicates failed", "error", err)
		}
	}
	return review, nil
}

// obstacle does a dry run, and returns why the draft cannot be published now. It is nil if there is no reason, or if the dry run
// fails.
func (s *Service) obstacle(ctx context.Context, h held, draft *draftsv1.Draft) *wrapperspb.StringValue {
	dryRun, err := s.DryRuns.DryRunWrite(ctx, &communityv1.DryRunWriteRequest{
		CommunityId: h.CommunityID, CommunitySlug: h.CommunitySlug, Cause: h.cause, Draft: draft,
	})
	if err != nil {
		s.Log.WarnContext(ctx, "the dry run of a held write failed", "error", err)
	}
	return nullable.String(nullable.IfSet(dryRun.GetFailure()))
}

// duplicates tries a topic's title alone first, because search is most accurate on short questions.
func (s *Service) duplicates(ctx context.Context, h held) (*searchv1.SuggestAnswerResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	ask := func(question string) (*searchv1.SuggestAnswerResponse, error) {
		return s.Search.PreviewAnswer(ctx, &searchv1.PreviewAnswerRequest{
			Community: h.CommunitySlug,
			Question:  question,
			Limit:     new(int32(3)),
		})
	}
	title := h.draft.GetTitle()
	if title != "" {
		if found, err := ask(title); err != nil || found.GetConfidence() != "low" {
			return found, err
		}
	}
	found, err := ask(fmt.Sprintf("%s\n%.*s", title, maxQuestionChars, h.draft.GetContent()))
	if err != nil {
		return nil, err
	}
	// Drop weak matches, and the question that this reply answers.
	found.Answers = slices.DeleteFunc(found.GetAnswers(), func(answer *searchv1.Result) bool {
		return found.GetConfidence() == "low" || answer.GetSourceId() == h.draft.GetTopicId()
	})
	return found, nil
}

// findHiddenText has no limit, because a writer could add padding to push hidden text past one.
func findHiddenText(draft *draftsv1.Draft) (found []*approvalsv1.HiddenText) {
	add := func(field string, pieces []hidden.Piece) {
		for _, piece := range hidden.Count(pieces) {
			found = append(found, &approvalsv1.HiddenText{Field: field, Kind: string(piece.Kind), Text: piece.Text, Count: piece.Count})
		}
	}
	add("title", hidden.InText(draft.GetTitle()))
	add("content", hidden.InMarkdown(draft.GetContent()))
	add("solution", hidden.InMarkdown(draft.GetSolution()))
	for _, name := range slices.Sorted(maps.Keys(draft.GetArguments())) {
		add(name, hidden.InText(draft.GetArguments()[name]))
	}
	return found
}
