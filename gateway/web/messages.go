package web

import (
	"net/http"
	"slices"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const messageSent = "Your message is sent."

func (s *site) messageRoutes() {
	const conversationPath = "/c/{community}/messages/{id}"
	s.page("/c/{community}/messages", listing("conversations", "Messages", s.messages.ListConversations))
	s.pageWithForm(conversationPath, s.conversationPage, rpcAction(s.messages.SendMessage, messageSent, conversationPath))
	s.form(conversationPath+"/leave", s.conversationPage,
		rpcAction(s.messages.LeaveConversation, "You have left the conversation.", "/c/{community}/messages"))
	s.form(conversationPath+"/{message_id}/delete", s.conversationPage,
		rpcAction(s.messages.DeleteMessage, "The message is deleted.", conversationPath))

	s.page("/c/{community}/members", listing("directory", "Members", s.members.ListMembers))
	s.pageWithForm("/c/{community}/u/{user_id}/message", needs("member", s.newMessagePage), s.writeTo)
}

// newMessagePage redirects to the existing conversation with that person, if there is one.
func (s *site) newMessagePage(v *visit) error {
	profile, err := fetch(v, s.members.GetUserContext)
	if err != nil {
		return err
	}
	id, err := s.conversationWith(v)
	if id != "" && v.r.Method == http.MethodGet {
		http.Redirect(v.w, v.r, v.In("messages", id), http.StatusSeeOther)
		return nil
	}
	return render(v, "new-message", "New message", profile.GetUser(), err)
}

func (s *site) writeTo(v *visit) (outcome, error) {
	id, err := s.conversationWith(v)
	if err != nil {
		return outcome{}, err
	}
	if id != "" {
		_, err = s.messages.SendMessage(v.ctx, &communityv1.SendMessageRequest{
			Community: v.slug(),
			Id:        id,
			Content:   v.r.PostForm.Get("content"),
		})
	} else {
		var conversation *communityv1.Conversation
		conversation, err = submit(v, s.messages.CreateConversation)
		id = conversation.GetId()
	}
	return outcome{Next: v.In("messages", id), Notice: succeeded(messageSent)}, err
}

// conversationWith returns the id of the latest one-to-one conversation with the person in the path, or "".
func (s *site) conversationWith(v *visit) (string, error) {
	list, err := s.messages.ListConversations(v.ctx, &communityv1.ListConversationsRequest{
		Community: v.slug(), OnlyWith: v.r.PathValue("user_id"), Limit: new(int32(1)),
	})
	if len(list.GetConversations()) == 0 {
		return "", err
	}
	return list.GetConversations()[0].GetId(), nil
}

// conversationPage shows the latest messages, in the order in which they were sent.
func (s *site) conversationPage(v *visit) error {
	conversation, err := fetch(v, s.messages.GetConversation)
	if err != nil {
		return err
	}
	v.markRead(conversation.GetId())
	messages, err := s.messages.ListMessages(v.ctx, &communityv1.ListMessagesRequest{
		Community: v.slug(), Id: v.r.PathValue("id"), Cursor: v.Query("cursor"), NewestFirst: true,
	})
	var newest string
	if len(messages.GetMessages()) > 0 && v.r.Method == http.MethodGet {
		newest = messages.GetMessages()[0].GetId()
	}
	slices.Reverse(messages.GetMessages())
	return render(v, "conversation", "Messages", struct {
		*communityv1.ListMessagesResponse
		Conversation *communityv1.Conversation
		// Newest is the message at which the page opens.
		Newest string
	}{messages, conversation, newest}, err)
}
