package web

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"slices"

	"github.com/hamlet/hamlet/internal/api/apierr"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
)

const approvalsPerPage = 100

func (s *site) approvalRoutes() {
	const approvalPath = "/c/{community}/approvals/{id}"
	s.pageWithForm("/c/{community}/approvals", s.inbox, keepListPosition(s.decideSeveral))
	s.page(approvalPath, s.inbox)
	// Next and previous are resolved on click, because another moderator may have changed the queue since the page was rendered.
	s.page(approvalPath+"/next", s.openNext)
	s.page(approvalPath+"/previous", s.openPrevious)
	s.form(approvalPath+"/approve", s.inbox, decide(s.approvals.Approve))
	s.form(approvalPath+"/reject", s.inbox, decide(s.approvals.Reject))
}

// inboxData is one page of the queue, and the approval that is open beside it.
type inboxData struct {
	*approvalsv1.ListApprovalsResponse
	Open                 *approvalsv1.Approval
	HasPrevious, HasNext bool
	Categories           []*communityv1.Category
}

// Final returns the draft with the approver's edits, if there are any.
func (inboxData) Final(approval *approvalsv1.Approval) *draftsv1.Draft {
	return cmp.Or(approval.GetEditedDraft(), approval.GetDraft())
}

// Same lists the others on the page that ask what the open approval does.
func (d inboxData) Same() []*approvalsv1.Approval {
	groupOf := func(approval *approvalsv1.Approval) string { return cmp.Or(approval.GetSameAs(), approval.GetId()) }
	at := indexOf(d.ListApprovalsResponse, d.Open.GetId())
	return slices.DeleteFunc(slices.Clone(d.GetApprovals()), func(other *approvalsv1.Approval) bool {
		return at < 0 || other.GetId() == d.Open.GetId() || groupOf(other) != groupOf(d.GetApprovals()[at])
	})
}

// inbox opens the approval that the path names, or else the first.
func (s *site) inbox(v *visit) error {
	list, err := s.queue(v, v.Query("cursor"), approvalsPerPage)
	if apierr.Is(err, apierr.Forbidden) && v.r.PathValue("id") != "" {
		// Someone who wrote through the network has no queue, but may read their own write.
		list, err = &approvalsv1.ListApprovalsResponse{}, nil
	}
	if err != nil {
		return err
	}
	data := inboxData{ListApprovalsResponse: list}
	id := v.r.PathValue("id")
	switch {
	case id != "":
	case len(list.GetApprovals()) > 0:
		id = list.GetApprovals()[0].GetId()
	case v.Query("cursor") != "" && v.r.Method == http.MethodGet:
		return v.goToApproval("", "")
	default:
		return render(v, "approvals", "Approvals", data)
	}
	data.Open, err = s.approvals.GetApproval(v.ctx, &approvalsv1.GetApprovalRequest{Community: v.slug(), Id: id})
	if err != nil {
		return err
	}
	v.markRead(id)
	// A direct link may point beyond this page of the queue. The queue is then listed from that approval on.
	if v.Reviews() && indexOf(list, id) < 0 && data.Open.GetStatus() == v.queueStatus() {
		data.ListApprovalsResponse, err = s.queue(v, id, approvalsPerPage-1)
		if err != nil {
			return err
		}
		data.Approvals = slices.Insert(data.Approvals, 0, data.Open)
	}
	at := indexOf(data.ListApprovalsResponse, id)
	data.HasPrevious = at > 0 || v.Query("cursor") != ""
	data.HasNext = at+1 < len(data.GetApprovals()) || data.GetNextCursor() != nil
	data.Categories, err = v.categories()
	return render(v, "approvals", "Approvals", data, err)
}

func (v *visit) queueStatus() string { return cmp.Or(v.Query("status"), "pending") }

func (s *site) queue(v *visit, cursor string, limit int32) (*approvalsv1.ListApprovalsResponse, error) {
	return s.approvals.ListApprovals(v.ctx, &approvalsv1.ListApprovalsRequest{
		Community: v.slug(), Status: v.queueStatus(), Cursor: cursor, Limit: &limit, Brief: true, Grouped: true,
	})
}

func indexOf(list *approvalsv1.ListApprovalsResponse, id string) int {
	return slices.IndexFunc(list.GetApprovals(), func(approval *approvalsv1.Approval) bool { return approval.GetId() == id })
}

// openNext redirects to the next approval, on the next page if necessary. After the last one it wraps around to the first.
func (s *site) openNext(v *visit) error {
	id := v.r.PathValue("id")
	cursor := v.Query("cursor")
	page, err := s.queue(v, cursor, approvalsPerPage)
	if err != nil {
		return err
	}
	switch at, last := indexOf(page, id), len(page.GetApprovals())-1; {
	case at >= 0 && at < last:
		return v.goToApproval(page.GetApprovals()[at+1].GetId(), cursor)
	case at >= 0: // A group may have moved the page's newest approval up.
		id = slices.MaxFunc(page.GetApprovals(), v.inQueueOrder).GetId()
	}
	following, err := s.queue(v, id, 1)
	if err != nil {
		return err
	}
	if len(following.GetApprovals()) == 0 {
		return v.goToApproval("", cursor)
	}
	next := following.GetApprovals()[0].GetId()
	if indexOf(page, next) < 0 {
		cursor = id
	}
	return v.goToApproval(next, cursor)
}

// inQueueOrder compares approvals as they are listed before grouping.
func (v *visit) inQueueOrder(x, y *approvalsv1.Approval) int {
	if v.queueStatus() != "pending" {
		x, y = y, x
	}
	return x.GetCreatedAt().AsTime().Compare(y.GetCreatedAt().AsTime())
}

// openPrevious redirects to the previous approval. From the top of a page, that is the one that the cursor names if it is on the first
// page, and otherwise the first in the queue.
func (s *site) openPrevious(v *visit) error {
	id := v.r.PathValue("id")
	cursor := v.Query("cursor")
	page, err := s.queue(v, cursor, approvalsPerPage)
	if err != nil {
		return err
	}
	if at := indexOf(page, id); at > 0 {
		return v.goToApproval(page.GetApprovals()[at-1].GetId(), cursor)
	}
	page, err = s.queue(v, "", approvalsPerPage)
	if err != nil {
		return err
	}
	if indexOf(page, cursor) < 0 {
		return v.goToApproval("", "")
	}
	return v.goToApproval(cursor, "")
}

func (v *visit) goToApproval(id, cursor string) error {
	address := url.URL{Path: path.Join(v.In("approvals"), id)}
	position := v.listPosition()
	position.Del("cursor")
	if cursor != "" {
		position.Set("cursor", cursor)
	}
	address.RawQuery = position.Encode()
	http.Redirect(v.w, v.r, address.String(), http.StatusSeeOther)
	return nil
}
