package insights

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/grouping"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
)

// unanswered is a question that is ready to be stored.
type unanswered struct {
	grouping.Question
	askedAt  time.Time
	searched bool
	// sections are the restricted categories that its asker could see.
	sections []string
}

func restrictedSections(community *accessv1.Community) []string {
	ids := []string{}
	for _, category := range community.GetCategories() {
		if category.GetRestricted() {
			ids = append(ids, category.GetId())
		}
	}
	return ids
}

func (r *Recorder) addToGaps(ctx context.Context, queries *db.Queries, communityID string, questions []unanswered) error {
	fingerprints := make([]int64, len(questions))
	for i, q := range questions {
		fingerprints[i] = q.Fingerprint()
	}
	candidates, err := queries.ListCandidateGaps(ctx, communityID, fingerprints)
	if err != nil {
		return err
	}
	model := r.Vectors.ModelID()
	groups := grouping.Groups{Baseline: r.Vectors.Baseline()}
	var gapIDs []string
	for _, gap := range candidates {
		first := grouping.Question{Text: gap.Text, Terms: gap.Terms}
		if gap.Model == model {
			first.Vector = vectors.Unpack(gap.Vector)
		}
		groups.Start(first)
		gapIDs = append(gapIDs, gap.ID)
	}
	rows := make([]db.AddQuestionParams, len(questions))
	for i, q := range questions {
		group, found := groups.Find(q.Question)
		if !found {
			group = groups.Start(q.Question)
			gapIDs = append(gapIDs, uuid.NewString())
		}
		rows[i] = db.AddQuestionParams{
			GapID: gapIDs[group], CommunityID: communityID, Fingerprint: fingerprints[i], AskedAt: q.askedAt, Sections: q.sections,
			Searched: q.searched, Text: q.Text, Terms: q.Terms, Model: model, Vector: q.Vector.Pack(),
		}
	}
	if err := queries.AddQuestion(ctx, rows).Close(); err != nil {
		return fmt.Errorf("add questions: %w", err)
	}
	return nil
}

func (s *Service) CloseGap(ctx context.Context, req *searchv1.CloseGapRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, db.Durably(ctx, s.Pool, func(q *db.Queries) error {
		deleted, err := q.DeleteGap(ctx, req.GetId(), authz.CallerFrom(ctx).CommunityID())
		if err == nil && deleted == 0 {
			return apierr.Missing("gap")
		}
		return err
	})
}

// openGaps lists the commonest gaps, after closing those of them that have been answered.
func (s *Service) openGaps(ctx context.Context, since time.Time) (gaps []*searchv1.Gap, err error) {
	const maxRounds = 3
	var rows []db.ListCommonestGapsRow
	for round, closedAny := 0, true; closedAny; round++ {
		rows, err = s.DB.ListCommonestGaps(ctx, since, authz.CallerFrom(ctx).CommunityID())
		if err != nil {
			return nil, err
		}
		if round == maxRounds {
			break
		}
		if closedAny, err = s.closeAnswered(ctx, rows); err != nil {
			return nil, err
		}
	}
	for _, row := range rows {
		gap := &searchv1.Gap{
			Id: row.ID, Question: row.Question, Count: row.Count, LastAskedAt: timestamppb.New(row.LastAskedAt), Restricted: row.Restricted,
		}
		for _, text := range row.Latest {
			if text != row.Question && len(gap.GetOtherWordings()) < 3 && !slices.Contains(gap.GetOtherWordings(), text) {
				gap.OtherWordings = append(gap.OtherWordings, text)
			}
		}
		gaps = append(gaps, gap)
	}
	return gaps, nil
}

// closeAnswered asks each gap's question again, if the index has changed, and with only what all its askers could see.
func (s *Service) closeAnswered(ctx context.Context, gaps []db.ListCommonestGapsRow) (closedAny bool, err error) {
	viewer := authz.CallerFrom(ctx)
	status, err := s.Search.GetIndexStatus(ctx, &searchv1.GetIndexStatusRequest{})
	if err != nil {
		return false, err
	}
	var stillOpen []string
	for _, gap := range gaps {
		if gap.CheckedVersion == status.GetIndexedVersion() {
			continue
		}
		askers := authz.Caller{Caller: proto.CloneOf(viewer.Caller)}
		askers.Community.Categories = slices.DeleteFunc(askers.GetCommunity().GetCategories(), func(c *accessv1.Category) bool {
			return c.GetRestricted() && !slices.Contains(gap.SharedSections, c.GetId())
		})
		isAnswered, err := s.Search.Answers(authz.WithCaller(ctx, askers), gap.Question, gap.OnlySearched)
		switch {
		case err != nil:
			return false, err
		case !isAnswered:
			stillOpen = append(stillOpen, gap.ID)
			continue
		}
		closedAny = true
		if _, err := s.DB.DeleteGap(ctx, gap.ID, viewer.CommunityID()); err != nil {
			return false, err
		}
	}
	if len(stillOpen) == 0 || status.GetEmbeddingsPending() > 0 { // An answer may yet be found by its meaning.
		return closedAny, nil
	}
	return closedAny, s.DB.MarkGapsChecked(ctx, status.GetIndexedVersion(), stillOpen)
}
