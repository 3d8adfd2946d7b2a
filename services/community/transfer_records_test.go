package community_test

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

type fixture struct {
	*stacktest.Hamlet
	community stacktest.Community
	transfer  communityv1.TransferServiceClient
	t         *testing.T
}

// start gives a community whose source "forum" has the author of every [post].
func start(t *testing.T) fixture {
	t.Helper()
	h := stacktest.Start(t)
	f := fixture{h, h.Community("acme"), communityv1.NewTransferServiceClient(h.Conns[component.Community]), t}
	f.send(author("asker"))
	return f
}

func (f fixture) sendFrom(source string, records ...*communityv1.Record) []string {
	f.t.Helper()
	return f.sendRequest(&communityv1.ImportRequest{Source: source, Records: records})
}

func (f fixture) sendRequest(req *communityv1.ImportRequest) (outcomes []string) {
	f.t.Helper()
	req.Community = "acme"
	res, err := f.transfer.Import(f.community.Owner.Ctx, req)
	require.NoError(f.t, err)
	for _, outcome := range res.GetOutcomes() {
		outcomes = append(outcomes, cmp.Or(outcome.GetReason(), outcome.GetStatus()))
	}
	return outcomes
}

// send returns each record's status or, if it was skipped, the reason.
func (f fixture) send(records ...*communityv1.Record) []string {
	f.t.Helper()
	return f.sendFrom("forum", records...)
}

// writes grows with every change to content.
func (f fixture) writes() int {
	return f.Count(`SELECT (SELECT sum(version) FROM community.content_versions) + (SELECT count(*) FROM community.audit_entries)`)
}

func day(n int) time.Time { return time.Date(2016, time.August, n, 12, 0, 0, 0, time.UTC) }

func postRecord(content string, onDay int) *communityv1.PostRecord {
	return &communityv1.PostRecord{AuthorId: "asker", Content: content, CreatedAt: timestamppb.New(day(onDay))}
}

func body(id string, onDay int) *communityv1.ReplyRecord_Post {
	return &communityv1.ReplyRecord_Post{Post: postRecord("post "+id, onDay)}
}

func author(id string) *communityv1.Record {
	return &communityv1.Record{Id: id, Kind: &communityv1.Record_Author{Author: &communityv1.AuthorRecord{Name: "An " + id}}}
}

func topic(id, title string) *communityv1.Record {
	return &communityv1.Record{
		Id: id, Kind: &communityv1.Record_Topic{Topic: &communityv1.TopicRecord{Title: title, Post: postRecord("post "+id, 1)}},
	}
}

func answerRecord(id, topicID string, onDay int) *communityv1.Record {
	return &communityv1.Record{
		Id: id, Kind: &communityv1.Record_Reply{Reply: &communityv1.ReplyRecord{TopicId: topicID, Body: body(id, onDay)}},
	}
}

func comment(id, parentID string, onDay int) *communityv1.Record {
	return &communityv1.Record{
		Id: id, Kind: &communityv1.Record_Reply{Reply: &communityv1.ReplyRecord{ParentId: parentID, Body: body(id, onDay)}},
	}
}

func solution(topicID, replyID string) *communityv1.Record {
	return &communityv1.Record{
		Id: topicID, Kind: &communityv1.Record_Solution{Solution: &communityv1.SolutionRecord{TopicId: topicID, ReplyId: replyID}},
	}
}
