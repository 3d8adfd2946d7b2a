// Package queue stores held writes, and moves each from pending through a decision to its outcome.
package queue

import (
	"cmp"
	"fmt"
	"log/slog"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/approvals/internal/db"
)

// Service implements ApprovalService and HoldService.
type Service struct {
	Log       *slog.Logger
	DB        *db.Queries
	Outbox    *events.Outbox
	Decisions *rpc.WriteQueue
	Site      links.Site
	Access    accessv1.AccessServiceClient
	Threads   communityv1.ThreadServiceClient
	DryRuns   communityv1.DryRunServiceClient
	Search    searchv1.SearchServiceClient
	Insights  searchv1.InsightServiceClient

	outcomes events.Waiters
}

// The statuses of an approval.
const (
	pending  = "pending"
	approved = "approved"
	applied  = "applied"
	failed   = "failed"
	rejected = "rejected"
	expired  = "expired"
)

// held is an approval's row, with its messages decoded.
type held struct {
	db.Approval
	cause *eventsv1.Cause
	draft *draftsv1.Draft
	// edited and result are nil if their columns are null.
	edited *draftsv1.Draft
	result *draftsv1.Published
}

// decode accepts a query's two results directly: decode(q.GetApproval(…)).
func decode(row db.Approval, err error) (held, error) {
	if err != nil {
		return held{}, database.OrMissing(err, "approval")
	}
	h := held{Approval: row, cause: &eventsv1.Cause{}, draft: &draftsv1.Draft{}}
	if err := proto.Unmarshal(row.Cause, h.cause); err != nil {
		return held{}, fmt.Errorf("decode the cause: %w", err)
	}
	if err := proto.Unmarshal(row.Draft, h.draft); err != nil {
		return held{}, fmt.Errorf("decode the draft: %w", err)
	}
	if row.EditedDraft != nil {
		h.edited = &draftsv1.Draft{}
		if err := proto.Unmarshal(row.EditedDraft, h.edited); err != nil {
			return held{}, fmt.Errorf("decode the edited draft: %w", err)
		}
	}
	if row.Result != nil {
		h.result = &draftsv1.Published{}
		if err := proto.Unmarshal(row.Result, h.result); err != nil {
			return held{}, fmt.Errorf("decode the result: %w", err)
		}
	}
	return h, nil
}

func decodeAll(rows []db.Approval, err error) ([]held, error) {
	if err != nil {
		return nil, err
	}
	all := make([]held, len(rows))
	for i, row := range rows {
		all[i], err = decode(row, nil)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (h *held) decidedBy() *eventsv1.Actor {
	if h.DecidedByID == nil {
		return nil
	}
	return &eventsv1.Actor{Id: *h.DecidedByID, Kind: "person", Name: h.DecidedByName}
}

// threadTitle is that of the thread that the write goes into, or of the one that it opens as the approver left it.
func (h *held) threadTitle() string {
	if h.draft.GetTopicId() != "" {
		return h.Title
	}
	return cmp.Or(h.edited.GetTitle(), h.Title)
}

func (h *held) kind() *apiv1.WriteKind { return apischema.WriteKinds()[h.draft.GetAction()] }

// final is the draft as it is to be published.
func (h *held) final() *draftsv1.Draft { return cmp.Or(h.edited, h.draft) }

func (h *held) hasHiddenText() bool {
	if h.HasHiddenText == nil {
		return len(findHiddenText(h.draft)) > 0
	}
	return *h.HasHiddenText
}

func (s *Service) toProto(h held) *approvalsv1.Approval {
	approval := s.toSummary(h)
	if approval.GetHasHiddenText() {
		approval.Hidden = findHiddenText(h.draft)
	}
	return approval
}

// toSummary is [Service.toProto] without the hidden text, which is costly to find.
func (s *Service) toSummary(h held) *approvalsv1.Approval {
	return &approvalsv1.Approval{
		Id:            h.ID,
		Community:     h.CommunitySlug,
		Kind:          h.kind(),
		Status:        h.Status,
		Requester:     h.cause.GetActor(),
		Title:         h.threadTitle(),
		Draft:         h.draft,
		EditedDraft:   h.edited,
		HasHiddenText: h.hasHiddenText(),
		Secrets:       h.secrets(),
		Reason:        nullable.String(h.Reason),
		Result:        h.result,
		DecidedBy:     h.decidedBy(),
		DecidedAt:     nullable.Timestamp(h.DecidedAt),
		RequestId:     h.cause.GetRequestId(),
		Url:           s.Site.Approval(h.CommunitySlug, h.ID),
		CreatedAt:     timestamppb.New(h.CreatedAt),
		ExpiresAt:     timestamppb.New(h.ExpiresAt),
		ErasedAt:      nullable.Timestamp(h.ErasedAt),
	}
}
