package queue

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/text/secrets"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
)

// edit returns the draft with the approver's changes.
func (h *held) edit(req *approvalsv1.ApproveRequest) (*draftsv1.Draft, error) {
	edited := proto.CloneOf(h.draft)
	edited.Title = cmp.Or(req.Title, edited.Title)
	edited.Category = cmp.Or(req.Category, edited.Category)
	edited.Content = cmp.Or(req.GetContent(), edited.GetContent())
	if req.Solution != nil && edited.Solution == nil {
		return nil, apierr.Invalid("solution", "can be edited only in a write that has one")
	}
	edited.Solution = cmp.Or(req.Solution, edited.Solution)
	if len(req.GetTags()) > 0 || slices.Contains(req.GetUpdateMask().GetPaths(), "tags") {
		edited.Tags = slices.Compact(slices.Sorted(slices.Values(req.GetTags())))
	}
	for _, field := range []struct {
		name    string
		changed bool
	}{
		{"title", req.Title != nil},
		{"category", req.Category != nil},
		{"tags", !slices.Equal(edited.GetTags(), h.draft.GetTags())},
		{"solution", req.Solution != nil},
		{"content", edited.GetContent() != h.draft.GetContent()},
	} {
		if field.changed && !slices.Contains(h.kind().GetEditable(), field.name) {
			return nil, apierr.Invalid(field.name, "cannot be edited in this kind of write")
		}
	}
	if req.GetMaskSecrets() {
		secrets.MaskDraft(edited)
	}
	return edited, nil
}

// checkCategory refuses a move to a category that the requester cannot see. The write would fail permanently, and reveal the
// category's slug to them.
func (s *Service) checkCategory(ctx context.Context, h held, category string) error {
	approver := authz.CallerFrom(ctx)
	if h.draft.Category == nil || h.draft.GetCategory() == category {
		return nil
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
