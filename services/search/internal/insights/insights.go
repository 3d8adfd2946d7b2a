package insights

import (
	"context"
	"crypto/sha256"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
)

const day = 24 * time.Hour

// Searcher is what insights need of the search engine.
type Searcher interface {
	GetIndexStatus(ctx context.Context, req *searchv1.GetIndexStatusRequest) (*searchv1.IndexStatus, error)
	// Answers reports whether the context's caller would be deflected or, if they only searched, would find anything.
	Answers(ctx context.Context, question string, searched bool) (bool, error)
}

// Service implements InsightService.
type Service struct {
	*Recorder
	DB     *db.Queries
	Search Searcher

	titleVectors *lru.Cache[[sha256.Size]byte, vectors.Vector]
}

// NewService returns the service of one replica.
func NewService(recorder *Recorder, search Searcher) *Service {
	titleVectors, _ := lru.New[[sha256.Size]byte, vectors.Vector](2000) // Only a size below 1 is refused.
	return &Service{Recorder: recorder, DB: db.New(recorder.Pool), Search: search, titleVectors: titleVectors}
}

func (s *Service) GetInsights(ctx context.Context, req *searchv1.GetInsightsRequest) (*searchv1.Insights, error) {
	since, err := startOf(req)
	if err != nil {
		return nil, err
	}
	if err := s.flush(ctx); err != nil {
		s.Log.WarnContext(ctx, "recording questions failed", "error", err)
	}
	communityID := authz.CallerFrom(ctx).CommunityID()
	activity, err := s.Feed.DescribeActivity(
		ctx, &communityv1.DescribeActivityRequest{CommunityId: communityID, Since: timestamppb.New(since)},
	)
	if err != nil {
		return nil, err
	}
	counts, err := s.DB.ListWeeklyCounts(ctx, communityID, since)
	if err != nil {
		return nil, err
	}
	insights := summarise(since, counts, activity)
	insights.Gaps, err = s.openGaps(ctx, since)
	return insights, err
}

func startOf(req *searchv1.GetInsightsRequest) (time.Time, error) {
	since, err := input.OptionalTime("since", req.GetSince())
	switch oldest := time.Now().AddDate(-2, 0, 0); {
	case since == nil:
		since = new(time.Now().Add(-90 * day))
	case since.Before(oldest):
		since = &oldest
	}
	return since.Truncate(day), err
}

func summarise(since time.Time, counts []db.ListWeeklyCountsRow, activity *communityv1.DescribeActivityResponse) *searchv1.Insights {
	insights := &searchv1.Insights{
		Since:                 timestamppb.New(since),
		TopicsOpened:          activity.GetTotal().GetTopicsOpened(),
		MedianSecondsToAnswer: median(activity.GetTotal()),
	}
	byStart := map[int64]*searchv1.Week{}
	for start := since.Truncate(7 * day); start.Before(time.Now()); start = start.Add(7 * day) { // Go's zero time is a Monday.
		byStart[start.Unix()] = &searchv1.Week{Start: timestamppb.New(start)}
		insights.Weeks = append(insights.Weeks, byStart[start.Unix()])
	}
	for _, count := range counts {
		insights.Questions += count.Questions
		insights.Deflected += count.Deflected
		if week := byStart[count.Week.Unix()]; week != nil {
			week.Questions, week.Deflected = count.Questions, count.Deflected
		}
	}
	for _, opened := range activity.GetWeeks() {
		if week := byStart[opened.GetWeek().GetSeconds()]; week != nil {
			week.TopicsOpened, week.MedianSecondsToAnswer = opened.GetTopicsOpened(), median(opened)
		}
	}
	return insights
}

func median(activity *communityv1.Activity) *wrapperspb.Int32Value {
	if activity.MedianSecondsToAnswer == nil {
		return nil
	}
	return wrapperspb.Int32(activity.GetMedianSecondsToAnswer())
}
