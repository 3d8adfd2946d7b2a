package api_test

import "github.com/hamlet/hamlet/internal/api/apierr"

// row is one way to call an RPC. Its request succeeds for whomever the policy allows.
//
// The request is JSON, without `community`. In it, $topic is the id of a fixture that
// [scene.create] makes, and ${topic.slug} is any other field of that fixture.
type row struct {
	rpc     string
	policy  policy
	request string
}

var table = []row{
	{"ResolveCaller", internalOnly, `{}`},
	{"ResolveRequester", internalOnly, `{}`},
	{"LocateContent", internalOnly, `{}`},
	{"ListWithdrawn", internalOnly, `{}`},
	{"GetNetwork", internalOnly, `{}`},
	{"ListContentVersions", internalOnly, `{}`},
	{"PullChanges", internalOnly, `{}`},
	{"HoldWrite", internalOnly, `{}`},
	{"GetHeldWrite", internalOnly, `{}`},
	{"DryRunWrite", internalOnly, `{}`},
	{"BeginSubmission", internalOnly, `{}`},
	{"EndSubmission", internalOnly, `{}`},

	{"SignUp", anyPerson, `{"name": "Newcomer", "email": "$unique@example.com", "password": "$password"}`},
	{"SignIn", anyPerson, `{"email": "${newMember.email}", "password": "$password"}`},
	{"GetSignInOptions", anyPerson, `{}`},
	// There is no OIDC provider here, so permitted callers get `conflict`. The account tests run a provider.
	{"StartSingleSignOn", anyPerson.answer(apierr.Conflict, people...).answer(apierr.Conflict, nobody), `{}`},
	{
		"FinishSingleSignOn", anyPerson.answer(apierr.Conflict, people...).answer(apierr.Conflict, nobody),
		`{"answer": {"attempt": "$unique"}}`,
	},
	{"ConnectIdentity", anyAccount.answer(apierr.Conflict, people...), `{"answer": {"attempt": "$unique"}}`},
	{"SignOut", anyAccount, `{}`},
	{"GetMe", anyAccount, `{}`},
	{"UpdateMe", anyAccount.answer(apierr.Forbidden, banned, foreignBanned), `{"name": "Renamed"}`},
	{"ChangePassword", anyAccount, `{"current_password": "$password", "new_password": "$password"}`},

	{"CreateUserKey", anyAccount, `{"name": "laptop", "scopes": ["api"], "expires_at": "$tomorrow"}`},
	{"ListUserKeys", anyAccount, `{}`},
	{"GetUserKey", anyAccount, `{"id": "$myKey"}`},
	{"GetUserKey", holderOnly, `{"id": "$userKey"}`},
	{"UpdateUserKey", anyAccount, `{"id": "$myKey", "name": "desktop"}`},
	{"UpdateUserKey", holderOnly, `{"id": "$userKey", "name": "desktop"}`},
	{"RevokeUserKey", anyAccount, `{"id": "$myKey"}`},
	{"RevokeUserKey", holderOnly, `{"id": "$userKey"}`},

	{"ListUsers", operatorsOnly, `{"limit": 2, "query": "a"}`},
	{"GetUser", operatorsOnly, `{"id": "$account"}`},
	{"UpdateUser", operatorsOnly, `{"id": "$account", "operator": true}`},
	{"DeactivateUser", operatorsOnly, `{"id": "$account"}`},
	{"ListInstallationAuditEntries", operatorsOnly, `{"limit": 10}`},

	{"CreateCommunity", anyAccount, `{"slug": "$unique", "visibility": "private"}`},
	{"ListCommunities", anyPerson, `{}`},
	{"GetCommunity", readers, `{}`},
	{"UpdateCommunity", adminsOnly, `{"description": "$unique"}`},
	{"DeleteCommunity", ownersOnly, `{}`},

	{"CreateCategory", adminsOnly, `{"slug": "$unique", "groups": ["${group.slug}"]}`},
	{"ListCategories", readers.orScope("community:read"), `{}`},
	{"GetCategory", readers, `{"slug": "${category.slug}"}`},
	{"UpdateCategory", adminsOnly, `{"slug": "${category.slug}", "groups": ["${group.slug}"]}`},
	{"DeleteCategory", adminsOnly, `{"slug": "${category.slug}"}`},

	{"PutMember", membersOnly.allow(nonMembers...).orOperators(), `{"user_id": "$me"}`},
	{"PutMember", adminsOnly.orOperators(), `{"user_id": "$newMember", "role": "admin"}`},
	{"PutMember", closedHere.orOperators(), `{"user_id": "$account"}`},
	{"ListMembers", membersOnly, `{"query": "a"}`},
	{"GetMember", membersOnly, `{"user_id": "$newMember"}`},
	{"UpdateMember", adminsOnly.orOperators(), `{"user_id": "$newMember", "role": "moderator"}`},
	{"UpdateMember", ownersOnly.orOperators(), `{"user_id": "$newMember", "role": "owner"}`},
	{"RemoveMember", adminsOnly.orOperators(), `{"user_id": "$newMember"}`},
	{"RemoveMember", membersOnly.answer(apierr.NotFound, operator), `{"user_id": "$me"}`},
	{"GetUserContext", readers.orScope("user:read"), `{"user_id": "$founder"}`},

	{"CreateInvite", adminsOnly, `{"role": "admin"}`},
	{"CreateInvite", ownersOnly, `{"role": "owner"}`},
	{"ListInvites", adminsOnly, `{}`},
	{"GetInvite", adminsOnly, `{"id": "$invite"}`},
	{"RevokeInvite", adminsOnly, `{"id": "$invite"}`},
	{"PreviewInvite", anyPerson, `{"token": "${invite.token}"}`},
	{"AcceptInvite", anyAccount.answer(apierr.Forbidden, banned), `{"token": "${invite.token}"}`},

	{"PutBan", moderatorsOnly, `{"user_id": "$ban", "reason": "Spam", "until": "$tomorrow"}`},
	{"ListBans", moderatorsOnly, `{}`},
	{"GetBan", moderatorsOnly, `{"user_id": "$ban"}`},
	{"LiftBan", moderatorsOnly, `{"user_id": "$ban"}`},

	{"CreateGroup", adminsOnly, `{"slug": "$unique"}`},
	{"ListGroups", adminsOnly, `{}`},
	{"GetGroup", adminsOnly, `{"slug": "${group.slug}"}`},
	{"UpdateGroup", adminsOnly, `{"slug": "${group.slug}", "name": "Staff"}`},
	{"DeleteGroup", adminsOnly, `{"slug": "${group.slug}"}`},
	{"PutGroupMember", adminsOnly, `{"slug": "${group.slug}", "user_id": "$newMember"}`},
	{"ListGroupMembers", adminsOnly, `{"slug": "${group.slug}"}`},
	{"RemoveGroupMember", adminsOnly, `{"slug": "${group.slug}", "user_id": "$groupMember"}`},

	{"CreateAgent", adminsOnly, `{"name": "$unique", "scopes": ["topic:create"]}`},
	{"ListAgents", adminsOnly, `{}`},
	{"GetAgent", adminsOnly, `{"id": "$agent"}`},
	{"UpdateAgent", adminsOnly, `{"id": "$agent", "scopes": [], "disabled": true}`},
	{"DeleteAgent", adminsOnly, `{"id": "$agent"}`},
	{"CreateAgentKey", adminsOnly, `{"id": "$agent"}`},
	{"ListAgentKeys", adminsOnly, `{"id": "$agent"}`},
	{"GetAgentKey", adminsOnly, `{"id": "$agent", "key_id": "$agentKey"}`},
	{"UpdateAgentKey", adminsOnly, `{"id": "$agent", "key_id": "$agentKey", "expires_at": "$tomorrow"}`},
	{"RevokeAgentKey", adminsOnly, `{"id": "$agent", "key_id": "$agentKey"}`},

	{
		"CreateTopic", membersOnly.orGatedScope("topic:create"),
		`{"category": "${category.slug}", "title": "Pump $unique", "content": "Why? <!-- unseen -->"}`,
	},
	{"ListTopics", readers.orScope("community:read"), `{"limit": 2}`},
	{"ListTopics", readers.orScope("community:read"), `{"category": "${category.slug}", "status": "unsolved"}`},
	{"GetTopic", readers.orScope("community:read"), `{"topic_id": "$topic"}`},
	{"GetTopic", readers.orScope("community:read"), `{"topic_id": "$article"}`},
	{"GetTopic", insiders, `{"topic_id": "$restrictedTopic"}`},
	{"UpdateTopic", membersOnly, `{"topic_id": "$myTopic", "title": "Retitled"}`},
	{"UpdateTopic", moderatorsOnly, `{"topic_id": "$topic", "title": "Retitled"}`},
	{"UpdateTopic", moderatorsOnly, `{"topic_id": "$myTopic", "category": "${category.slug}", "locked": true}`},
	{"DeleteTopic", membersOnly, `{"topic_id": "$myTopic"}`},
	{"DeleteTopic", moderatorsOnly, `{"topic_id": "$topic"}`},

	{"CreateReply", membersOnly.orGatedScope("reply:create"), `{"topic_id": "$topic", "parent_post_id": "$reply", "content": "$unique"}`},
	{"GetPost", readers.orScope("community:read"), `{"post_id": "$reply"}`},
	{"UpdatePost", membersOnly, `{"post_id": "$myReply", "content": "Edited."}`},
	{"UpdatePost", moderatorsOnly, `{"post_id": "$reply", "content": "Edited."}`},
	{"EditOwnPost", membersOnly.orGatedScope("reply:create"), `{"post_id": "$myReply", "content": "$unique"}`},
	{"EditOwnPost", membersOnly.orGatedScope("topic:create"), `{"post_id": "$myTopic", "content": "$unique"}`},
	{"CheckQuestion", readers.orScope("community:read"), `{"question_id": "$solvedTopic"}`},
	{"CheckQuestion", insiders, `{"question_id": "$restrictedTopic"}`},
	{"DeletePost", membersOnly, `{"post_id": "$myReply"}`},
	{"DeletePost", moderatorsOnly, `{"post_id": "$reply"}`},

	// Someone who asked through the network is not a member, but may still choose the solution.
	{"MarkSolution", membersOnly.allow(nonMembers...).orGatedScope("solution:mark"), `{"post_id": "$myTopicsReply"}`},
	{"MarkSolution", moderatorsOnly.allow(moderatorAgent), `{"post_id": "$reply"}`},
	{"UnmarkSolution", membersOnly.allow(nonMembers...), `{"post_id": "$myTopicsReply"}`},
	{"UnmarkSolution", moderatorsOnly, `{"post_id": "$solution"}`},

	{"CreateArticle", moderatorsOnly, `{"title": "Priming", "content": "Fill it first.", "category": "${category.slug}"}`},
	{"ListArticles", readers.orScope("community:read"), `{}`},
	{"ListArticles", readers.orScope("community:read"), `{"category": "${category.slug}"}`},
	{"GetArticle", readers.orScope("community:read"), `{"id": "$article"}`},
	{"UpdateArticle", moderatorsOnly, `{"id": "$article", "category": "${category.slug}"}`},
	{"DeleteArticle", moderatorsOnly, `{"id": "$article"}`},

	{"Search", readers.orScope("community:read"), `{"query": "pump", "filters": {"source_types": ["topic", "kb"], "limit": 3}}`},
	{"Search", readers.orScope("community:read"), `{"query": "pump", "filters": {"category": "${category.slug}"}}`},
	{"SuggestAnswer", readers.orScope("community:read"), `{"question": "Why does the pump rattle?"}`},
	{"GetIndexStatus", adminsOnly, `{}`},

	{"FlagContent", membersOnly.orScope("content:flag"), `{"post_id": "$reply", "reason": "spam"}`},
	{"FlagContent", membersOnly.orScope("content:flag"), `{"post_id": "$topic", "target_type": "topic", "reason": "spam"}`},
	{"FlagContent", membersOnly.orScope("content:flag"), `{"post_id": "$agent", "target_type": "user", "reason": "spam"}`},
	{"FlagContent", participantsFlag, `{"post_id": "$message", "target_type": "message", "reason": "abuse"}`},
	{"ListFlags", moderatorsOnly, `{}`},
	{"GetFlag", moderatorsOnly, `{"id": "$flag"}`},
	{"ResolveFlag", moderatorsOnly, `{"id": "$flag", "note": "Seen."}`},

	{"ListApprovals", reviewersOnly, `{"limit": 10}`},
	{"ListApprovals", anyRequester, `{"requester_id": "$me"}`},
	{"GetApproval", requesterAndReviewers, `{"id": "$heldReply"}`},
	{"Approve", moderatorsOnly, `{"id": "$heldTopic", "category": "${category.slug}"}`},
	{"Reject", moderatorsOnly, `{"id": "$heldReply", "reason": "Wrong."}`},

	{"CreateConversation", membersOnly, `{"participant_ids": ["$newMember"], "content": "Hello."}`},
	{"ListConversations", membersOnly, `{}`},
	{"ListConversations", membersOnly, `{"only_with": "$newMember"}`},
	{"GetConversation", participantsRead, `{"id": "$conversation"}`},
	{"LeaveConversation", participantsWrite, `{"id": "$conversation"}`},
	{"SendMessage", participantsWrite, `{"id": "$conversation", "content": "Hello again."}`},
	{"ListMessages", participantsRead, `{"id": "$conversation", "newest_first": true}`},
	{"DeleteMessage", participantsWrite.answer(apierr.Forbidden, member), `{"id": "$conversation", "message_id": "$message"}`},

	{"ListAuditEntries", adminsOnly, `{"limit": 20}`},
	{"ListAuditEntries", adminsOnly, `{"actor_id": "${usedKey.agent_id}"}`},
	{"ListAuditEntries", adminsOnly, `{"key_id": "$usedKey"}`},
	{"ListAuditEntries", adminsOnly, `{"target_id": "$topic"}`},

	{"CreateWebhook", adminsOnly, `{"url": "$receiver", "events": ["member.banned"]}`},
	{"ListWebhooks", adminsOnly, `{}`},
	{"GetWebhook", adminsOnly, `{"id": "$webhook"}`},
	{"UpdateWebhook", adminsOnly, `{"id": "$webhook", "paused": true}`},
	{"DeleteWebhook", adminsOnly, `{"id": "$webhook"}`},
	{"RotateSecret", adminsOnly, `{"id": "$webhook"}`},
	{"SendTestEvent", adminsOnly, `{"id": "$webhook"}`},
	{"ListDeliveries", adminsOnly, `{"id": "$webhook"}`},
	{"GetDelivery", adminsOnly, `{"id": "$webhook", "delivery_id": "$delivery"}`},
	{"ReplayDelivery", adminsOnly, `{"id": "$webhook", "delivery_id": "$delivery"}`},
	{"ReplayFailed", adminsOnly, `{"id": "$webhook", "since": "2026-01-31"}`},

	{"ListNetworkCommunities", networkReaders.everywhere(), `{}`},
	{"FindAnswer", networkReaders, `{"question": "Why does the pump rattle?"}`},
	{"GetThread", networkReaders, `{"id": "$topic"}`},
	{"CheckAnswer", networkReaders, `{"question_id": "$topic"}`},
	{"Ask", networkWriters, `{"category": "${category.slug}", "title": "Pump $unique", "content": "Why?"}`},
	{"Answer", networkWriters, `{"question_id": "$topic", "content": "$unique"}`},

	{"Import", adminsOnly, `{"source": "$unique", "records": $records}`},
	{"ListImportedArticles", adminsOnly, `{}`},
	{"FindImportedTopics", adminsOnly, `{"record_ids": ["1"]}`},
	{"Export", adminsOnly, `{}`},
}
