package messages

import (
	"context"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/notify"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) SendMessage(ctx context.Context, req *communityv1.SendMessageRequest) (*communityv1.Message, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Message, error) {
		return s.send(ctx, tx, req.GetId(), req.GetContent())
	})
}

func (s *Service) send(ctx context.Context, tx *write.Tx, conversationID, content string) (*communityv1.Message, error) {
	conversation, err := find(ctx, tx.Queries, conversationID)
	if err != nil {
		return nil, err
	}
	if conversation.GetClosed() {
		return nil, apierr.New(apierr.Conflict, "The message was not sent, because nobody else is in this conversation any more.")
	}
	message, err := tx.InsertMessage(ctx, db.InsertMessageParams{
		ID:             events.NewID(),
		CommunityID:    tx.Caller.CommunityID(),
		ConversationID: conversationID,
		AuthorID:       tx.Caller.GetActorId(),
		Content:        content,
	})
	if err != nil {
		return nil, err
	}
	tx.Audit(ctx, "message.created", message.ID, nil)
	if err := s.notifyParticipants(ctx, tx, conversation, message); err != nil {
		return nil, err
	}
	return showMessage(message, tx.Caller.GetLabel()), tx.TouchConversation(ctx, db.TouchConversationParams{
		CommunityID: message.CommunityID, ID: conversationID, LastMessageAt: message.CreatedAt,
	})
}

// notifyParticipants runs in the write's transaction, because a message makes no event.
func (s *Service) notifyParticipants(ctx context.Context, tx *write.Tx, conversation *communityv1.Conversation, message db.Message) error {
	participants := notify.Audience{Type: notify.Message}
	for _, participant := range conversation.GetParticipants() {
		participants.IDs = append(participants.IDs, participant.GetId())
	}
	notice := db.PutNoticeParams{
		CommunityID: message.CommunityID,
		Event:       "message.created",
		SubjectID:   message.ID,
		PageID:      message.ConversationID,
		ActorID:     &message.AuthorID,
		Title:       "Direct message",
		CreatedAt:   message.CreatedAt,
	}
	return s.Mail.Send(ctx, tx.Queries, notice, []string{message.AuthorID}, participants)
}

func (s *Service) ListMessages(ctx context.Context, req *communityv1.ListMessagesRequest) (*communityv1.ListMessagesResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	if _, err := find(ctx, s.DB, req.GetId()); err != nil {
		return nil, err
	}
	query := db.ListOldestMessagesParams{
		CommunityID:    authz.CallerFrom(ctx).CommunityID(),
		ConversationID: req.GetId(),
		FromTime:       page.After.Time,
		FromID:         page.After.ID.String(),
		RowLimit:       page.Rows(),
	}
	var rows []db.ListOldestMessagesRow
	if req.GetNewestFirst() {
		query.FromTime = page.Before()
		var newest []db.ListNewestMessagesRow
		newest, err = s.DB.ListNewestMessages(ctx, db.ListNewestMessagesParams(query))
		for _, row := range newest {
			rows = append(rows, db.ListOldestMessagesRow(row))
		}
	} else {
		rows, err = s.DB.ListOldestMessages(ctx, query)
	}
	list, next := paging.Cut(page, rows, func(row db.ListOldestMessagesRow) (*communityv1.Message, paging.Key) {
		return showMessage(row.Message, row.Author), paging.At(row.Message.CreatedAt, row.Message.ID)
	})
	return &communityv1.ListMessagesResponse{Messages: list, NextCursor: next}, err
}

func (s *Service) DeleteMessage(ctx context.Context, req *communityv1.DeleteMessageRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		if _, err := find(ctx, tx.Queries, req.GetId()); err != nil {
			return err
		}
		self := tx.Caller.GetActorId()
		message, err := tx.GetMessageOfParticipant(ctx, db.GetMessageOfParticipantParams{
			CommunityID: tx.Caller.CommunityID(),
			ID:          req.GetMessageId(),
			UserID:      self,
		})
		switch {
		case err != nil:
			return database.OrMissing(err, "message")
		case message.ConversationID != req.GetId():
			return apierr.Missing("message")
		case message.AuthorID != self:
			return apierr.New(apierr.Forbidden, "Only its author may delete a message.")
		}
		tx.Audit(ctx, "message.deleted", message.ID, nil)
		if err := tx.DeleteNoticesOf(ctx, message.CommunityID, []string{message.ID}); err != nil {
			return err
		}
		return tx.DeleteMessage(ctx, message.CommunityID, message.ID)
	})
}

func showMessage(message db.Message, author string) *communityv1.Message {
	return &communityv1.Message{
		Id:        message.ID,
		Author:    author,
		AuthorId:  message.AuthorID,
		Content:   message.Content,
		CreatedAt: timestamppb.New(message.CreatedAt),
	}
}
