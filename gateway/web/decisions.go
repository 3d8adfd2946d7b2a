package web

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
)

// decide is an action that approves or rejects one write, and then opens the next approval.
func decide[Request proto.Message](call rpcMethod[Request, *approvalsv1.Approval]) action {
	return keepListPosition(func(v *visit) (outcome, error) {
		approval, err := submit(v, call)
		done := outcome{Next: v.In("approvals", approval.GetId(), "next")}
		switch title := approval.GetTitle(); approval.GetStatus() {
		case "applied":
			done.Notice = succeeded("Published: %s", title)
		case "approved":
			done.Notice = succeeded("Approved, but not published yet: %s. Until then it is listed under Publishing.", title)
		case "rejected":
			done.Notice = succeeded("Rejected: %s", title)
		default:
			done.Notice = failed("Not published: %s. %s", title, approval.GetReason().GetValue())
		}
		return done, err
	})
}

// tally counts the results of a bulk decision.
type tally struct {
	published, delayed, rejected int
	// problems name each write that was not decided as asked, and say why.
	problems []string
}

func (t *tally) problem(approval *approvalsv1.Approval, reason string) {
	t.problems = append(t.problems, fmt.Sprintf("“%s”: %s", shorten(approval.GetTitle(), 60), reason))
}

func (t *tally) notice() notice {
	var sentences []string
	add := func(count int, what string) {
		if count > 0 {
			sentences = append(sentences, fmt.Sprint(count, " ", what))
		}
	}
	add(t.published, "published.")
	add(t.delayed, "approved, but not published yet.")
	add(t.rejected, "rejected.")
	add(len(t.problems), "not done:")
	return notice{Text: strings.Join(append([]string{strings.Join(sentences, " ")}, t.problems...), "\n"), Failed: len(t.problems) > 0}
}

// decideSeveral decides the selected writes, oldest first. It stops at an error that would affect all the rest.
func (s *site) decideSeveral(v *visit) (outcome, error) {
	selected := v.r.PostForm["selected"]
	if len(selected) == 0 {
		return outcome{}, apierr.New(apierr.InvalidRequest, "Tick the writes that you want to decide.")
	}
	page, err := s.queue(v, v.Query("cursor"), 2*approvalsPerPage)
	if err != nil {
		return outcome{}, err
	}
	var t tally
	for i, id := range selected {
		err := s.decideOne(v, page, id, &t)
		if err != nil && i == 0 {
			return outcome{}, err
		}
		if err != nil {
			stopped := failed("Stopped with %d left. %s\n%s", len(selected)-i, apierr.From(err).Message, t.notice().Text)
			return outcome{Next: v.In("approvals"), Notice: stopped}, nil
		}
	}
	return outcome{Next: v.In("approvals"), Notice: t.notice()}, nil
}

func (s *site) decideOne(v *visit, page *approvalsv1.ListApprovalsResponse, id string, t *tally) (err error) {
	var held *approvalsv1.Approval
	if at := indexOf(page, id); at >= 0 {
		held = page.GetApprovals()[at]
	} else {
		held, err = s.approvals.GetApproval(v.ctx, &approvalsv1.GetApprovalRequest{Community: v.slug(), Id: id})
		if err != nil {
			return err
		}
	}

	var decided *approvalsv1.Approval
	switch {
	case v.r.PostForm.Has("reject"):
		decided, err = s.approvals.Reject(v.ctx, &approvalsv1.RejectRequest{
			Community: v.slug(),
			Id:        id,
			Reason:    v.r.PostForm.Get("reason"),
		})
	case held.GetHasHiddenText() && held.GetStatus() == "pending":
		t.problem(held, "It has hidden text, so open it and decide it by itself.")
		return nil
	case len(held.GetSecrets()) > 0 && held.GetStatus() == "pending":
		t.problem(held, "It seems to have a secret, so open it and decide it by itself.")
		return nil
	default:
		// After one write is slow to publish, do not wait for the others: the delays would add up.
		decided, err = s.approvals.Approve(v.ctx, &approvalsv1.ApproveRequest{
			Community:         v.slug(),
			Id:                id,
			OnlyIfPublishable: true,
			NoWait:            t.delayed > 0,
		})
	}
	switch {
	case apierr.Is(err, apierr.Conflict):
		t.problem(held, apierr.From(err).Message)
	case err != nil:
		return err
	case decided.GetStatus() == "applied":
		t.published++
	case decided.GetStatus() == "approved":
		t.delayed++
	case decided.GetStatus() == "rejected":
		t.rejected++
	default:
		t.problem(held, decided.GetReason().GetValue())
	}
	return nil
}
