package web

import (
	"slices"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) messageRoutes() {
	const conversationPath = "/c/{community}/messages/{id}"
	s.page("/c/{community}/messages", listing("conversations", "Messages", s.messages.ListConversations))
	s.pageWithForm(conversationPath, s.conversationPage, simply(s.messages.SendMessage, "", conversationPath+"#reply"))
	s.form(conversationPath+"/leave", s.conversationPage, simply(s.messages.LeaveConversation, "You have left the conversation.", "/c/{community}/messages"))
	s.form(conversationPath+"/{message_id}/delete", s.conversationPage, simply(s.messages.DeleteMessage, "", conversationPath))

	s.page("/c/{community}/members", listing("directory", "Members", s.members.ListMembers))
	s.pageWithForm("/c/{community}/u/{user_id}/message", needs("member", func(v *visit) error {
		profile, err := fetch(v, s.members.GetUserContext)
		return render(v, "new-message", "New message", profile.GetUser(), err)
	}), func(v *visit) (string, error) {
		conversation, err := submit(v, s.messages.CreateConversation)
		return v.In("messages", conversation.GetId()), err
	})
}

// conversationPage shows the latest messages, in the order in which they were sent.
func (s *site) conversationPage(v *visit) error {
	conversation, conversationErr := fetch(v, s.messages.GetConversation)
	messages, err := s.messages.ListMessages(v.ctx, &communityv1.ListMessagesRequest{
		Community: v.slug(), Id: v.r.PathValue("id"), Cursor: v.Query("cursor"), NewestFirst: true,
	})
	slices.Reverse(messages.GetMessages())
	return render(v, "conversation", "Messages", struct {
		*communityv1.ListMessagesResponse
		Conversation *communityv1.Conversation
	}{messages, conversation}, conversationErr, err)
}
