// Package questions implements QuestionService: waiting for a topic's answers, or for a held write's outcome.
package questions

import (
	"context"
	"log/slog"
	"sync/atomic"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/keysem"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// Service implements QuestionService.
type Service struct {
	Log       *slog.Logger
	DB        *db.Queries
	Site      links.Site
	Approvals approvalsv1.HoldServiceClient
	// Posts returns some of a topic's posts, as the API shows them.
	Posts func(ctx context.Context, topic db.Topic, ids []string) ([]*communityv1.Post, error)
	// CheckSlots serializes the checks of one question, so that many waiters do not all build their responses at once.
	CheckSlots *keysem.Semaphore
	// Draining is closed at shutdown, which makes waiting calls return.
	Draining <-chan struct{}

	questions events.Waiters
	waiting   atomic.Int32
}

// Request is a check, in a community or on the network.
type Request interface {
	GetQuestionId() string
	GetAfter() string
	GetWaitSeconds() int32
}

// View is what a caller may see, in a community or on the network. It is asked again after each wait.
type View interface {
	// FindTopic also returns a context whose caller is in the topic's community.
	FindTopic(ctx context.Context, id string) (context.Context, db.Topic, error)
	// ShowsHeldWrite is asked only about the caller's own.
	ShowsHeldWrite(ctx context.Context, approval *approvalsv1.Approval) (bool, error)
}

// These are two of the statuses that a requester is told.
const (
	PendingApproval = "pending_approval"
	Applied         = "applied"
)

// StatusOf is an approval's status for its requester, to whom one that is being published is still pending.
func StatusOf(approval *approvalsv1.Approval) string {
	if status := approval.GetStatus(); status != "pending" && status != "approved" {
		return status
	}
	return PendingApproval
}

func (s *Service) CheckQuestion(ctx context.Context, req *communityv1.CheckQuestionRequest) (*communityv1.CheckAnswerResponse, error) {
	return s.Check(ctx, req, communityView{s.DB})
}

type communityView struct{ db *db.Queries }

func (v communityView) FindTopic(ctx context.Context, id string) (context.Context, db.Topic, error) {
	// The caller may have lost access while waiting.
	if err := access.Recheck(ctx, v.db); err != nil {
		return nil, db.Topic{}, err
	}
	row, err := access.Topic(ctx, v.db, id)
	return ctx, row.Topic, err
}

func (communityView) ShowsHeldWrite(ctx context.Context, approval *approvalsv1.Approval) (bool, error) {
	return approval.GetCommunity() == authz.CallerFrom(ctx).CommunitySlug(), nil
}
