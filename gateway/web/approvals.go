package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/apierr"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) approvalRoutes() {
	const approvalPath = "/c/{community}/approvals/{id}"
	s.pageWithForm("/c/{community}/approvals", s.inbox, s.decideSeveral)
	s.page(approvalPath, s.inbox)
	s.form(approvalPath+"/approve", s.inbox, decide(s.approvals.Approve))
	s.form(approvalPath+"/edit", s.inbox, decide(s.approvals.Approve))
	s.form(approvalPath+"/reject", s.inbox, decide(s.approvals.Reject))
}

// inbox shows the queue beside one approval: the one that the path names, or else the first.
func (s *site) inbox(v *visit) error {
	list, err := s.approvals.ListApprovals(v.ctx, &approvalsv1.ListApprovalsRequest{
		Community: v.slug(), Status: cmp.Or(v.Query("status"), "pending"), Cursor: v.Query("cursor"), Limit: new(int32(100)),
	})
	if err != nil {
		return err
	}
	data := struct {
		*approvalsv1.ListApprovalsResponse
		Open           *approvalsv1.Approval
		Previous, Next string
		Categories     []*communityv1.Category
	}{ListApprovalsResponse: list}
	queue, id := list.GetApprovals(), v.r.PathValue("id")
	if id == "" && len(queue) == 0 {
		return render(v, "approvals", "Approvals", data)
	}
	at := 0
	if id == "" {
		id = queue[0].GetId()
	} else {
		at = slices.IndexFunc(queue, func(approval *approvalsv1.Approval) bool { return approval.GetId() == id })
	}
	if at > 0 {
		data.Previous = queue[at-1].GetId()
	}
	if at+1 < len(queue) {
		data.Next = queue[at+1].GetId()
	}
	var categoriesErr error
	data.Categories, categoriesErr = s.categories(v)
	data.Open, err = s.approvals.GetApproval(v.ctx, &approvalsv1.GetApprovalRequest{Community: v.slug(), Id: id})
	return render(v, "approvals", "Approvals", data, err, categoriesErr)
}

// decide moves on to the approval that followed this one.
func decide[Request proto.Message](call client[Request, *approvalsv1.Approval]) action {
	return func(v *visit) (string, error) {
		approval, err := submit(v, call)
		if err != nil {
			return "", err
		}
		v.notify(map[string]string{
			"applied":  "Published: ",
			"approved": "Approved, and about to be published: ",
			"rejected": "Rejected: ",
			"failed":   "Approved, but it could not be published. " + approval.GetReason().GetValue() + " It was: ",
		}[approval.GetStatus()] + approval.GetTitle())
		if next := v.r.PostForm.Get("next"); next != "" {
			return v.In("approvals", next), nil
		}
		return v.In("approvals"), nil
	}
}

// decideSeveral goes oldest first. It passes over what another moderator has just decided, and stops at any other refusal.
func (s *site) decideSeveral(v *visit) (string, error) {
	form := v.r.PostForm
	if len(form["selected"]) == 0 {
		return "", apierr.New(apierr.InvalidRequest, "Tick the writes that you want to decide.")
	}
	outcomes := map[string]int{}
	for i, id := range form["selected"] {
		var approval *approvalsv1.Approval
		var err error
		if form.Has("reject") {
			approval, err = s.approvals.Reject(v.ctx, &approvalsv1.RejectRequest{Community: v.slug(), Id: id, Reason: form.Get("reason")})
		} else {
			approval, err = s.approvals.Approve(v.ctx, &approvalsv1.ApproveRequest{Community: v.slug(), Id: id})
		}
		switch {
		case apierr.Is(err, apierr.Conflict):
			outcomes["decided already"]++
		case err != nil && i > 0:
			return "", apierr.New(apierr.From(err).Code, "The first %d were decided, and the rest were not. %s", i, apierr.From(err).Message)
		case err != nil:
			return "", err
		default:
			outcomes[strings.Replace(approval.GetStatus(), "applied", "published", 1)]++
		}
	}
	var summary []string
	for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
		summary = append(summary, fmt.Sprint(outcomes[outcome], " ", outcome))
	}
	v.notify(strings.Join(summary, ", ") + ".")
	return v.In("approvals"), nil
}
