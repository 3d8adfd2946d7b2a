package threads

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
)

const similarTimeout = time.Second

// startFindingSimilar looks for topics like a new one while that is being written. The function that it returns waits for them,
// and leaves out the new topic itself. If search or approvals fails there are none, since the write matters more.
func (s *Service) startFindingSimilar(ctx context.Context, title string) (besides func(id string) []*draftsv1.SimilarTopic) {
	// The pages have shown them already, while the title was typed.
	if origin.From(ctx).Transport == origin.Web {
		return func(string) []*draftsv1.SimilarTopic { return nil }
	}
	caller := authz.CallerFrom(ctx)
	request := &approvalsv1.FindSimilarToDraftRequest{
		CommunityId:   caller.CommunityID(),
		CommunitySlug: caller.CommunitySlug(),
		RequesterId:   caller.GetActorId(),
		Title:         title,
	}
	found := make(chan []*draftsv1.SimilarTopic, 1)
	go func() {
		ctx, cancel := context.WithTimeout(ctx, similarTimeout)
		defer cancel()
		response, _ := s.Holds.FindSimilarToDraft(ctx, request)
		found <- response.GetSimilar()
	}()
	return func(id string) []*draftsv1.SimilarTopic {
		return slices.DeleteFunc(<-found, func(topic *draftsv1.SimilarTopic) bool {
			return cmp.Or(topic.GetTopicId(), topic.GetApprovalId()) == id
		})
	}
}
