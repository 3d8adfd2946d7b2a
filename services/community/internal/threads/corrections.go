package threads

import (
	"cmp"
	"context"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) EditOwnPost(ctx context.Context, req *communityv1.EditOwnPostRequest) (*communityv1.EditOwnPostResponse, error) {
	row, err := access.Post(ctx, s.DB, req.GetPostId())
	if err != nil {
		return nil, err
	}
	scope := replyScope
	if row.Post.ID == row.Topic.ID {
		scope = topicScope
	}
	draft := &draftsv1.Draft{
		TopicId:     &row.Topic.ID,
		PostId:      &row.Post.ID,
		PostVersion: new(cmp.Or(req.GetVersion(), postVersion(row.Post))),
		Content:     req.GetContent(),
		Scopes:      []string{scope},
	}
	out, err := s.Gate.Submit(ctx, draft, "")
	if err != nil {
		return nil, err
	}
	return &communityv1.EditOwnPostResponse{PostId: out.GetPostId(), Url: out.GetUrl()}, nil
}

// PublishEdit is the [gate.Publisher] of an author's edit.
func (s *Service) PublishEdit(ctx context.Context, tx *write.Tx, _ string, draft *draftsv1.Draft) (*draftsv1.Published, error) {
	row, err := access.Post(ctx, tx.Queries, draft.GetPostId())
	if err != nil {
		return nil, err
	}
	post := row.Post
	if post.AuthorID != tx.Caller.GetActorId() {
		return nil, apierr.New(apierr.Forbidden, "You can edit only your own posts. To correct another's, reply to it.")
	}
	published := &draftsv1.Published{PostId: &post.ID, Url: &s.subject(tx.Caller, row.Topic, post.ID, "").Url}
	// This comes before the version, so that an edit which timed out is safe to send again.
	if post.Content == draft.GetContent() {
		return published, tx.Unchanged()
	}
	if row.Topic.Locked {
		return nil, apierr.New(apierr.Locked, "This topic is locked, so its posts cannot be edited.")
	}
	if draft.GetPostVersion() != postVersion(post) {
		return nil, apierr.New(apierr.Conflict, "The post has changed since this edit was written. Read it again, then decide.").
			WithPageMessage("The post has changed since this edit was written.")
	}
	if err := s.replaceContent(ctx, tx, row, draft.GetContent()); err != nil {
		return nil, err
	}
	// Whoever approved the old text has not approved the new.
	return published, tx.SetApprover(ctx, db.SetApproverParams{
		CommunityID:      post.CommunityID,
		ID:               post.ID,
		ApprovedBy:       nullable.IfSet(tx.Approver.GetId()),
		EditedByApprover: tx.EditedByApprover,
	})
}
