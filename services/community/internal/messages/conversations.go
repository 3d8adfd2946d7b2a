// Package messages implements MessageService: direct messages between members.
//
// Admins read the audit log, so an entry records who acted, but never an id that would reveal who talks to whom.
package messages

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/notify"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements MessageService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Mail   notify.Schedule
}

func (s *Service) CreateConversation(ctx context.Context, req *communityv1.CreateConversationRequest) (*communityv1.Conversation, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Conversation, error) {
		id := events.NewID()
		community := tx.Caller.CommunityID()
		people := write.Distinct(append(req.GetParticipantIds(), tx.Caller.GetActorId()))
		if len(people) == 1 {
			return nil, apierr.Invalid("participant_ids", "must name someone other than you")
		}
		if err := tx.InsertConversation(ctx, id, community); err != nil {
			return nil, err
		}
		members, err := tx.InsertParticipants(ctx, db.InsertParticipantsParams{CommunityID: community, ConversationID: id, UserIDs: people})
		if err != nil {
			return nil, err
		}
		if members < int64(len(people)) {
			return nil, apierr.New(apierr.NotFound, "Not all of participant_ids are people who are members of this community.").
				WithPageMessage("You can write only to people who are members of this community.")
		}
		if _, err := s.send(ctx, tx, id, req.GetContent()); err != nil {
			return nil, err
		}
		return find(ctx, tx.Queries, id)
	})
}

func (s *Service) ListConversations(
	ctx context.Context, req *communityv1.ListConversationsRequest,
) (*communityv1.ListConversationsResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	caller := authz.CallerFrom(ctx)
	rows, err := s.DB.ListConversations(ctx, db.ListConversationsParams{
		CommunityID: caller.CommunityID(),
		UserID:      caller.GetActorId(),
		OnlyWith:    nullable.IfSet(req.GetOnlyWith()),
		Before:      page.Before(),
		BeforeID:    new(page.After.ID.String()),
		RowLimit:    page.Rows(),
	})
	list, next := paging.Cut(page, rows, func(row db.ListConversationsRow) (*communityv1.Conversation, paging.Key) {
		return show(row), paging.At(row.Conversation.LastMessageAt, row.Conversation.ID)
	})
	return &communityv1.ListConversationsResponse{Conversations: list, NextCursor: next}, err
}

func (s *Service) GetConversation(ctx context.Context, req *communityv1.GetConversationRequest) (*communityv1.Conversation, error) {
	return find(ctx, s.DB, req.GetId())
}

func (s *Service) LeaveConversation(ctx context.Context, req *communityv1.LeaveConversationRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		conversation, err := find(ctx, tx.Queries, req.GetId())
		if err != nil {
			return err
		}
		community := tx.Caller.CommunityID()
		self := tx.Caller.GetActorId()
		tx.Audit(ctx, "conversation.left", self, nil)
		if len(conversation.GetParticipants()) == 1 {
			return tx.DeleteConversation(ctx, community, req.GetId())
		}
		return tx.DeleteParticipant(ctx, db.DeleteParticipantParams{CommunityID: community, ConversationID: req.GetId(), UserID: self})
	})
}

// find returns a conversation only if the caller takes part in it and is still a member.
func find(ctx context.Context, q *db.Queries, id string) (*communityv1.Conversation, error) {
	caller := authz.CallerFrom(ctx)
	rows, err := q.ListConversations(ctx, db.ListConversationsParams{
		CommunityID: caller.CommunityID(),
		UserID:      caller.GetActorId(),
		ID:          &id,
		RowLimit:    1,
	})
	if len(rows) == 0 || !caller.AtLeast(authz.Member) {
		return nil, cmp.Or[error](err, apierr.Missing("conversation"))
	}
	return show(rows[0]), nil
}

func show(row db.ListConversationsRow) *communityv1.Conversation {
	conversation := &communityv1.Conversation{
		Id:            row.Conversation.ID,
		Excerpt:       row.Excerpt,
		Closed:        row.Closed,
		CreatedAt:     timestamppb.New(row.Conversation.CreatedAt),
		LastMessageAt: timestamppb.New(row.Conversation.LastMessageAt),
	}
	for i, id := range row.UserIDs {
		conversation.Participants = append(conversation.Participants, &communityv1.Conversation_Participant{Id: id, Name: row.Names[i]})
	}
	return conversation
}
