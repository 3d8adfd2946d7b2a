package api_test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

const records = `[
	{"id": "1", "author": {"name": "An early asker"}},
	{"id": "2", "topic": {"title": "Pump valves", "post": {"author_id": "1", "content": "Which?"}, "attribution": {"name": "Old forum"}}},
	{"id": "3", "article": {"title": "Pump care", "author_id": "1", "content": "Oil it."}}
]`

// create makes a fixture that a request names. One whose name starts with "my" is the caller's own.
func (s *scene) create(name string, me stacktest.Actor) gjson.Result {
	switch name {
	case "community":
		return s.do("GetCommunity", `{}`)
	case "account":
		return s.do("SignUp", `{"name": "Newcomer", "email": "$unique@example.com", "password": "$password"}`)
	case "resetLink":
		return s.do("CreatePasswordResetLink", `{"id": %q}`, s.extra.ID)
	case "verificationLink":
		link := s.create("resetLink", me)
		s.Exec("UPDATE community.account_links SET purpose = 'verification', address = $2 WHERE user_id = $1", s.extra.ID, s.extra.Email)
		return link
	case "unsubscribeToken":
		token := uuid.NewString()
		s.Exec("UPDATE community.users SET unsubscribe_token = $2 WHERE id = $1", s.extra.ID, token)
		return gjson.Parse(fmt.Sprintf(`{"id": %q}`, token))
	case "userKey":
		return s.do("CreateUserKey", `{}`)
	case "myKey":
		return s.doAs(s.personBehind(me), "CreateUserKey", `{}`)
	case "newMember":
		return s.do("PutMember", `{"user_id": %q, "role": "member"}`, s.extra.ID)
	case "ban":
		return s.do("PutBan", `{"user_id": %q}`, s.banTarget.ID)
	case "invite":
		return s.do("CreateInvite", `{}`)
	case "category":
		return s.do("CreateCategory", `{"slug": "$unique"}`)
	case "group":
		group := s.do("CreateGroup", `{"slug": "$unique"}`)
		s.do("PutGroupMember", `{"slug": %q, "user_id": %q}`, idOf(group), s.people[member].ID)
		return group
	case "groupMember":
		return s.do("PutGroupMember", `{"slug": "$group", "user_id": "$newMember"}`)
	case "agent":
		agent := s.do("CreateAgent", `{"name": "$unique", "scopes": ["content:flag"]}`)
		s.do("CreateAgentKey", `{"id": %q}`, idOf(agent))
		return agent
	case "personalAgent":
		s.Exec(`DELETE FROM community.agents g USING community.actors a, community.communities c
			WHERE a.id = g.id AND c.id = g.community_id AND a.owner_id = $1 AND c.slug = $2`, s.founder.ID, s.slug) // They are limited.
		return s.do("CreateAgent", `{"name": "$unique", "personal": true}`)
	case "client":
		id := unique()
		s.Exec(`INSERT INTO community.oauth_clients VALUES ($1, 'Editor', '{http://localhost/back}', now() + interval '1 day')`, id)
		return gjson.Parse(fmt.Sprintf(`{"id": %q}`, id))
	case "agentKey":
		return s.do("CreateAgentKey", `{"id": "$agent"}`)
	case "usedKey":
		s.doAs(stacktest.Actor{Key: s.fill("${agentKey.key}", me)}, "FlagContent", `{"post_id": "$reply", "reason": "spam"}`)
		return gjson.Parse(s.fill(`{"id": "$agentKey", "agent_id": "$agent"}`, me))
	case "topic":
		return s.do("CreateTopic", `{"category": "general", "title": "Pump $unique", "content": "Why does the pump rattle?"}`)
	case "myTopic":
		topic := s.create("topic", me)
		s.Exec("UPDATE community.topics SET author_id = $2 WHERE id = $1", idOf(topic), me.ID)
		return s.setAuthor(topic, me)
	case "restrictedTopic":
		for _, insider := range []stacktest.Actor{s.agents[trustedAgent], s.people[banned]} {
			s.do("PutGroupMember", `{"slug": "$group", "user_id": %q}`, insider.ID)
		}
		category := s.do("CreateCategory", `{"slug": "$unique", "groups": ["${group.slug}"]}`)
		return s.do("CreateTopic", `{"category": %q, "title": "Pump $unique", "content": "For staff."}`, category.Get("slug").Str)
	case "reply":
		return s.do("CreateReply", `{"topic_id": "$topic", "content": "Bleed it, $unique."}`)
	case "myReply":
		return s.setAuthor(s.create("reply", me), me)
	case "myTopicsReply":
		return s.do("CreateReply", `{"topic_id": %q, "content": "Bleed it."}`, s.fill("$myTopic", me))
	case "solution":
		return s.do("MarkSolution", `{"post_id": "$reply"}`)
	case "solvedTopic":
		s.create("solution", me)
		return s.fixtures["topic"]
	case "article":
		return s.do("CreateArticle", `{"title": "Pump $unique", "content": "Fill it first."}`)
	case "tag":
		tag := unique()
		s.do("CreateArticle", `{"title": "Pump $unique", "content": "Fill it first.", "tags": [%q]}`, tag)
		return gjson.Parse(fmt.Sprintf(`{"id": %q}`, tag))
	case "attachment", "restrictedAttachment":
		image := s.do("CreateAttachment", `{"data": %q}`, base64.StdEncoding.EncodeToString(stacktest.Image()))
		topic := map[string]string{"attachment": "$topic", "restrictedAttachment": "$restrictedTopic"}[name]
		s.do("CreateReply", `{"topic_id": %q, "content": "![](%s)"}`, topic, image.Get("url").Str)
		return image
	case "gap":
		id := uuid.NewString()
		s.Exec(`WITH gap AS (
			INSERT INTO search.gaps SELECT $1, id, 0, 1, now(), now(), '{}', false FROM community.communities WHERE slug = $2)
			INSERT INTO search.questions (gap_id, asked_at, text, terms, model) VALUES ($1, now(), 'Which oil?', '{oil}', '')`, id, s.slug)
		return gjson.Parse(fmt.Sprintf(`{"id": %q}`, id))
	case "redaction":
		return s.do("CreateRedaction", `{"text": "$uuid"}`)
	case "flag":
		return s.do("FlagContent", `{"post_id": "$reply", "reason": "spam"}`)
	case "heldTopic":
		return s.hold("CreateTopic", `{"category": "general", "title": "Pump $unique", "content": "Why?", "solution": "Air."}`)
	case "heldReply":
		return s.hold("CreateReply", `{"topic_id": "$topic", "parent_post_id": "$reply", "content": "Bleed the pump. <!-- $unique -->"}`)
	case "webhook":
		s.Exec("DELETE FROM webhook.endpoints WHERE community_slug = $1", s.slug) // Webhooks per community are limited.
		return s.do("CreateWebhook", `{"url": "$receiver", "events": ["member.banned"]}`)
	case "delivery":
		return s.do("SendTestEvent", `{"id": "$webhook"}`)
	case "conversation":
		return s.doAs(s.people[owner], "CreateConversation", `{"participant_ids": [%q], "content": "Hello."}`, s.people[member].ID)
	case "message":
		return s.doAs(s.people[owner], "SendMessage", `{"id": "$conversation", "content": "Are you there?"}`)
	default:
		require.FailNow(s.t, "there is no way to create $"+name)
		return gjson.Result{}
	}
}

// fill replaces each $name in a request. It creates each fixture on first use.
func (s *scene) fill(request string, me stacktest.Actor) string {
	me.ID = cmp.Or(me.ID, s.founder.ID)
	return os.Expand(request, func(reference string) string {
		switch reference {
		case "unique":
			return unique()
		case "uuid":
			return uuid.NewString()
		case "tomorrow":
			return time.Now().AddDate(0, 0, 1).Format(time.RFC3339)
		case "password":
			return stacktest.Password
		case "receiver":
			return s.URL + "/api/v1/nowhere"
		case "image":
			return base64.StdEncoding.EncodeToString(stacktest.Image())
		case "records":
			return records
		case "authorization":
			return s.fill(fmt.Sprintf(`{"client_id": "$client", "response_type": "code", "code_challenge_method": "S256",
				"code_challenge": %q, "resource": "%s/c/%s/mcp/oauth"}`, strings.Repeat("a", 43), s.URL, s.slug), me)
		case "founder":
			return s.founder.ID
		case "me":
			return me.ID
		}
		name, field, _ := strings.Cut(reference, ".")
		key := name
		if strings.HasPrefix(name, "my") {
			key += me.ID
		}
		if !s.fixtures[key].Exists() {
			s.fixtures[key] = s.create(name, me)
		}
		if field == "" {
			return idOf(s.fixtures[key])
		}
		return s.fixtures[key].Get(field).Str
	})
}

func idOf(fixture gjson.Result) string {
	return cmp.Or(fixture.Get("id").Str, fixture.Get("post_id").Str, fixture.Get("topic_id").Str, fixture.Get("flag_id").Str)
}

// setAuthor changes a post's author directly, since that author may not be allowed to write.
func (s *scene) setAuthor(post gjson.Result, author stacktest.Actor) gjson.Result {
	s.Exec("UPDATE community.posts SET author_id = $2 WHERE id = $1", idOf(post), author.ID)
	return post
}

// personBehind is the person with the caller's id, and the founder if there is none.
func (s *scene) personBehind(caller stacktest.Actor) stacktest.Actor {
	for _, k := range people {
		if s.people[k].ID == caller.ID {
			return s.people[k]
		}
	}
	return s.founder
}

func (s *scene) hold(rpc, request string) gjson.Result {
	_, err := s.grpc(s.agents[heldAgent].Key, s.newCall(rpc, s.fill(request, s.founder)))
	held := stacktest.RequireCode(s.t, apierr.ApprovalRequired, err)
	return gjson.Parse(fmt.Sprintf(`{"id": %q}`, held.Details["approval_id"]))
}

// do makes a call that must succeed, as the founder.
func (s *scene) do(rpc, format string, args ...any) gjson.Result {
	s.t.Helper()
	return s.doAs(s.founder, rpc, format, args...)
}

func (s *scene) doAs(caller stacktest.Actor, rpc, format string, args ...any) gjson.Result {
	s.t.Helper()
	response, err := s.grpc(caller.Key, s.newCall(rpc, s.fill(fmt.Sprintf(format, args...), caller)))
	require.NoError(s.t, err, "setting up with %s", rpc)
	return gjson.ParseBytes(response)
}
