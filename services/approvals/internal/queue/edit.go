package queue

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
)

// edit returns the draft with the approver's changes.
func edit(draft *draftsv1.Draft, req *approvalsv1.ApproveRequest) (*draftsv1.Draft, error) {
	edited := proto.CloneOf(draft)
	edited.Title, edited.Category = cmp.Or(req.Title, draft.Title), cmp.Or(req.Category, draft.Category)
	edited.Content = cmp.Or(req.GetContent(), draft.GetContent())
	switch {
	case draft.Title == nil && req.Title != nil:
		return nil, apierr.Invalid("title", "can be edited only in a new topic")
	case draft.Category == nil && req.Category != nil:
		return nil, apierr.Invalid("category", "can be edited only in a new topic")
	case draft.PostId != nil && edited.GetContent() != draft.GetContent():
		return nil, apierr.Invalid("content", "can be edited only in a new topic or reply")
	default:
		return edited, nil
	}
}

// checkCategory refuses a move that would fail the write for good, and show the requester a hidden category's slug.
func (s *Service) checkCategory(ctx context.Context, id, category string) error {
	approver := authz.CallerFrom(ctx)
	h, err := decode(s.DB.GetApproval(ctx, approver.CommunityID(), id))
	if err != nil || h.draft.Category == nil || h.draft.GetCategory() == category {
		return err
	}
	if _, err := approver.CategoryID(category); err != nil {
		return err
	}
	requester, err := s.Access.ResolveRequester(ctx, &accessv1.ResolveRequesterRequest{Community: h.CommunitySlug, Cause: h.cause})
	if err != nil {
		return err
	}
	if _, err := (authz.Caller{Caller: requester}).CategoryID(category); err != nil {
		return apierr.Invalid("category", "must be one that the requester can see; approve the topic where it is, and then move it")
	}
	return nil
}
