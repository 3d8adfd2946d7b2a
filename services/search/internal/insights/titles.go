package insights

import (
	"context"
	"crypto/sha256"
	"time"

	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/grouping"
)

// GroupTitles embeds as many new titles as it has time for, and compares the rest by their words until the next call.
func (s *Service) GroupTitles(ctx context.Context, req *searchv1.GroupTitlesRequest) (*searchv1.GroupTitlesResponse, error) {
	language, _, err := languageOf(ctx, s.DB, req.GetCommunityId())
	if err != nil {
		return nil, err
	}
	embedUntil := time.Now().Add(embeddingTime)
	response := &searchv1.GroupTitlesResponse{}
	groups := grouping.Groups{Baseline: s.Vectors.Baseline()}
	var firstOfGroup []int32
	for i, title := range req.GetTitles() {
		key := sha256.Sum256([]byte(s.Vectors.ModelID() + title))
		vector, _ := s.titleVectors.Get(key)
		if vector == nil && time.Now().Before(embedUntil) {
			vector = s.Vectors.EmbedOne(ctx, title)
			s.titleVectors.Add(key, vector)
		}
		question := grouping.NewQuestion(language, title, vector)
		group, found := groups.Find(question)
		if !found {
			group = groups.Start(question)
			firstOfGroup = append(firstOfGroup, int32(i))
		}
		response.Firsts = append(response.Firsts, firstOfGroup[group])
	}
	return response, nil
}
