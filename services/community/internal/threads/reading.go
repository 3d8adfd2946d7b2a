package threads

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/nullable"
	"github.com/hamlet/hamlet/internal/paging"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

const defaultMaxChars = 500_000

// GetTopic takes three queries, however long the thread.
func (s *Service) GetTopic(ctx context.Context, req *communityv1.GetTopicRequest) (*communityv1.Thread, error) {
	after, err := paging.ParseCursor("cursor", req.GetCursor())
	if err != nil {
		return nil, err
	}
	row, err := access.Topic(ctx, s.DB, req.GetTopicId())
	if err != nil {
		return nil, err
	}
	topic := row.Topic
	if req.GetCursor() != "" && after.ID.String() != topic.ID {
		return nil, apierr.Invalid("cursor", "must come from a page of the same topic")
	}
	ids, next, err := s.choosePage(ctx, topic, after, cmp.Or(req.GetMaxChars(), defaultMaxChars))
	if err != nil {
		return nil, err
	}
	posts, err := s.DB.ListPostsByID(ctx, topic.CommunityID, ids)
	if err != nil {
		return nil, err
	}

	thread := &communityv1.Thread{
		Topic:          s.showTopic(authz.CallerFrom(ctx), topic, row.Author),
		SolutionPostId: nullable.String(topic.SolutionPostID),
		NextCursor:     next,
	}
	for _, post := range posts {
		thread.Posts = append(thread.Posts, showPost(topic, post))
	}
	return thread, nil
}

// choosePage picks the opening post, the solution, and the replies that fit after
// the cursor. A page after the first has one reply even if it does not fit, so paging ends.
func (s *Service) choosePage(ctx context.Context, topic db.Topic, after paging.Key, maxChars int32) (ids []string, next *wrapperspb.StringValue, err error) {
	ids = []string{topic.ID}
	if topic.SolutionPostID != nil {
		ids = append(ids, *topic.SolutionPostID)
	}
	replies, err := s.DB.WalkReplies(ctx, db.WalkRepliesParams{
		CommunityID: topic.CommunityID, TopicID: topic.ID, PinnedIDs: ids,
		AfterTime: after.Time, AfterPosition: after.Number, MaxChars: maxChars,
	})
	if err != nil {
		return nil, nil, err
	}
	isFirstPage := after.ID == uuid.Nil
	after.ID = uuid.MustParse(topic.ID)
	for i, reply := range replies {
		if reply.PageChars > maxChars && (i > 0 || isFirstPage) {
			return ids, wrapperspb.String(after.Cursor()), nil
		}
		ids = append(ids, reply.ID)
		after.Time, after.Number = reply.CreatedAt, reply.Position
	}
	return ids, nil, nil
}

func showPost(topic db.Topic, row db.ListPostsByIDRow) *communityv1.Post {
	post := row.Post
	shown := &communityv1.Post{
		Id:           post.ID,
		ParentPostId: nullable.String(post.ParentPostID),
		Depth:        post.Depth,
		CreatedAt:    timestamppb.New(post.CreatedAt),
		Deleted:      post.DeletedAt != nil,
	}
	if post.DeletedAt == nil {
		shown.Author, shown.AuthorId, shown.AuthorKind = row.Author, post.AuthorID, row.AuthorKind
		shown.IsSolution = nullable.OrZero(topic.SolutionPostID) == post.ID
		shown.Content, shown.EditedAt = post.Content, nullable.Timestamp(post.EditedAt)
		shown.ApprovedBy, shown.ApprovedById = nullable.String(row.Approver), nullable.String(post.ApprovedBy)
		shown.EditedByApprover = post.EditedByApprover
	}
	return shown
}
