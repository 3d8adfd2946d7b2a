package community_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// town is an installation whose inboxes a test reads.
type town struct {
	*stacktest.Hamlet
	acme stacktest.Community
	t    *testing.T
}

func newTown(t *testing.T, overrides ...settings.Env) town {
	t.Helper()
	h := stacktest.Start(t, overrides...)
	return town{h, h.Community("acme"), t}
}

func (w town) must(_ proto.Message, err error) {
	w.t.Helper()
	require.NoError(w.t, err)
}

// settle returns once every event has been handled.
func (w town) settle() {
	w.t.Helper()
	stacktest.Eventually(w.t, func(c *assert.CollectT) {
		assert.Zero(c, w.Count("SELECT (SELECT count(*) FROM community.outbox) + (SELECT count(*) FROM approvals.outbox)"))
	})
}

func (w town) inbox(person stacktest.Actor) *communityv1.ListNotificationsResponse {
	w.t.Helper()
	w.settle()
	list, err := w.Notifications.ListNotifications(person.Ctx, &communityv1.ListNotificationsRequest{})
	require.NoError(w.t, err)
	return list
}

// unread lists a person's unread notifications, oldest first, each as "type: title".
func (w town) unread(person stacktest.Actor) (lines []string) {
	w.t.Helper()
	list := w.inbox(person)
	for _, n := range slices.Backward(list.GetNotifications()) {
		if !n.GetRead() {
			lines = append(lines, n.GetType()+": "+n.GetTitle())
		}
	}
	assert.Len(w.t, lines, int(list.GetUnreadCount()))
	return lines
}

func (w town) watch(person stacktest.Actor, kind, target string) {
	w.t.Helper()
	w.must(w.Notifications.PutWatch(person.Ctx, &communityv1.PutWatchRequest{Community: "acme", Kind: kind, Target: target}))
}

func (w town) handle(person stacktest.Actor) string {
	w.t.Helper()
	me, err := w.Accounts.GetMe(person.Ctx, &communityv1.GetMeRequest{})
	require.NoError(w.t, err)
	return "@" + me.GetHandle()
}

func TestWhoIsToldOfAThread(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	stacktest.RecordEvents(t, w.DB)
	asker, answerer, watcher, named := w.acme.Member("member"), w.acme.Member("member"), w.acme.Member("member"), w.acme.Member("member")
	outsider := w.Person("Outsider")
	w.watch(watcher, "categories", "general")
	w.watch(asker, "categories", "general")

	topic := w.acme.Topic(asker, "Pump", "Why? "+w.handle(asker)+" "+w.handle(outsider))
	reply := w.acme.Reply(answerer, topic, "Air. "+w.handle(asker)+" may agree, unlike `"+w.handle(named)+"`.")
	w.settle()
	w.acme.Reply(asker, topic, "Thanks.")
	w.settle()
	w.must(w.Threads.MarkSolution(asker.Ctx, &communityv1.MarkSolutionRequest{Community: "acme", PostId: reply}))
	assert.Empty(t, w.unread(named))
	for _, edit := range []string{"Air. Ask ", "Air! Ask "} {
		w.must(w.Threads.UpdatePost(answerer.Ctx, &communityv1.UpdatePostRequest{
			Community: "acme", PostId: reply, Content: edit + w.handle(named) + " or " + w.handle(asker),
		}))
	}
	w.settle()
	stacktest.RepeatEvents(t, w.DB, "community")

	assert.Equal(t, []string{"mention: Pump"}, w.unread(asker))
	assert.Equal(t, []string{"reply: Pump", "solution: Pump"}, w.unread(answerer))
	assert.Equal(t, []string{"topic: Pump"}, w.unread(watcher))
	assert.Equal(t, []string{"mention: Pump"}, w.unread(named))
	assert.Empty(t, w.unread(outsider))
	told := w.inbox(asker).GetNotifications()[0]
	assert.Equal(t, w.URL+"/c/acme/t/pump#post-"+reply, told.GetUrl())
	assert.Equal(t, answerer.ID, told.GetActor().GetId())
	assert.Equal(t, "A member's post mentions you", told.GetSummary())

	mine, err := w.Threads.ListTopics(asker.Ctx, &communityv1.ListTopicsRequest{Community: "acme", Mine: true})
	require.NoError(t, err)
	assert.True(t, mine.GetTopics()[0].GetHasNews())

	w.must(w.Notifications.DeleteWatch(answerer.Ctx, &communityv1.DeleteWatchRequest{Community: "acme", Kind: "topics", Target: "pump"}))
	w.watch(watcher, "topics", topic)
	last := w.acme.Reply(w.acme.Owner, topic, "Also check the seal.")
	assert.Len(t, w.unread(answerer), 2)
	assert.Equal(t, []string{"topic: Pump", "reply: Pump"}, w.unread(watcher))

	w.must(w.Threads.DeletePost(w.acme.Owner.Ctx, &communityv1.DeletePostRequest{Community: "acme", PostId: last}))
	assert.Equal(t, []string{"topic: Pump"}, w.unread(watcher))
	w.must(w.Threads.DeleteTopic(w.acme.Owner.Ctx, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: topic}))
	assert.Empty(t, w.inbox(answerer).GetNotifications())
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Zero(c, w.Count("SELECT count(*) FROM community.notices")) })
}

func TestWhoIsToldOfAnAgentsWrite(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	owner, moderator := w.acme.Member("member"), w.acme.Member("moderator")
	agent := w.acme.PersonalAgent(owner)
	w.watch(owner, "categories", "general")

	own := w.acme.HoldTopic(agent, "Its own")
	assert.Equal(t, []string{"approval_requested: Its own"}, w.unread(owner))
	assert.Empty(t, w.unread(moderator))
	w.must(w.Approvals.Approve(owner.Ctx, &approvalsv1.ApproveRequest{Community: "acme", Id: own}))
	assert.Empty(t, w.unread(owner), "the request is dealt with, and the rest is their own doing")
	w.acme.Reply(moderator, own, "Bleed it.")
	assert.Equal(t, []string{"reply: Its own"}, w.unread(owner))
	w.must(w.Notifications.MarkNotificationsRead(owner.Ctx, &communityv1.MarkNotificationsReadRequest{All: true}))

	w.acme.Update(&communityv1.UpdateCommunityRequest{PersonalAgents: new("moderated")})
	moderated := w.acme.HoldTopic(agent, "Moderated")
	assert.Equal(t, []string{"approval_requested: Moderated"}, w.unread(moderator))
	assert.Empty(t, w.unread(owner))
	w.must(w.Approvals.Reject(w.acme.Owner.Ctx, &approvalsv1.RejectRequest{Community: "acme", Id: moderated, Reason: "No."}))
	assert.Empty(t, w.unread(moderator))
	assert.Equal(t, []string{"approval_decided: Moderated"}, w.unread(owner))
	assert.Equal(t, "Owner rejected what your agent wrote", w.inbox(owner).GetNotifications()[0].GetSummary())
}

func TestWhoIsToldOfFlagsAndMessages(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	member, moderator := w.acme.Member("member"), w.acme.Member("moderator")
	topic := w.acme.Topic(member, "Cheap pumps", "Buy now.")
	flag, err := w.Flags.FlagContent(w.acme.Owner.Ctx, &communityv1.FlagContentRequest{
		Community: "acme", PostId: topic, TargetType: "topic", Reason: "spam",
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"flag: Flagged topic: spam"}, w.unread(moderator))
	assert.Empty(t, append(w.unread(member), w.unread(w.acme.Owner)...))
	w.must(w.Flags.ResolveFlag(w.acme.Owner.Ctx, &communityv1.ResolveFlagRequest{Community: "acme", Id: flag.GetFlagId()}))
	assert.Empty(t, w.unread(moderator))

	conversation, err := w.Messages.CreateConversation(moderator.Ctx, &communityv1.CreateConversationRequest{
		Community: "acme", ParticipantIds: []string{member.ID}, Content: "A private word.",
	})
	require.NoError(t, err)
	require.Len(t, w.unread(member), 1)
	assert.Equal(t, "message", w.inbox(member).GetNotifications()[0].GetType())
	assert.Empty(t, append(w.unread(moderator), w.unread(w.acme.Owner)...))
	w.must(w.Messages.LeaveConversation(member.Ctx, &communityv1.LeaveConversationRequest{Community: "acme", Id: conversation.GetId()}))
	assert.Empty(t, w.inbox(member).GetNotifications())
}

func TestAnImportTellsNobody(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	watcher := w.acme.Member("member")
	w.watch(watcher, "categories", "general")
	request := &communityv1.ImportRequest{}
	require.NoError(t, protojson.Unmarshal(fmt.Appendf(nil, `{"community": "acme", "source": "old forum", "records": [
		{"id": "1", "author": {"name": "An early asker"}},
		{"id": "2", "topic": {"title": "Imported", "category": "general", "post": {"author_id": "1", "content": "Hello %s"}}}
	]}`, w.handle(watcher)), request))
	w.must(communityv1.NewTransferServiceClient(w.Conns[component.Community]).Import(w.acme.Owner.Ctx, request))
	w.acme.Topic(w.acme.Owner, "Asked", "Why?")
	assert.Equal(t, 2, w.Count("SELECT count(*) FROM community.topics"))
	assert.Equal(t, []string{"topic: Asked"}, w.unread(watcher))
}

// The view visible_notifications restates in SQL who may read a topic.
func TestANotificationIsVisibleExactlyWhenItsTopicIs(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	people := map[string]stacktest.Actor{"outsider": w.Person("Outsider"), "moderator": w.acme.Member("moderator")}
	for _, name := range []string{"member", "insider", "insider by provider", "leaver"} {
		people[name] = w.acme.Member("member")
	}
	people["outsider by provider"] = w.Person("Outsider")
	w.acme.RestrictedCategory("staff", people["insider"], people["leaver"])
	topic := w.acme.Topic(w.acme.Owner, "Pump", "Why?")
	for _, person := range people {
		w.watch(person, "topics", topic)
	}
	w.acme.Reply(w.acme.Owner, topic, "Air.")
	w.Exec("UPDATE community.groups SET provider_groups = '{staff}'")
	w.Exec("UPDATE community.users SET provider_groups = '{staff}' WHERE id = ANY($1)",
		[]string{people["insider by provider"].ID, people["outsider by provider"].ID})
	w.must(w.Members.RemoveMember(w.acme.Owner.Ctx, &communityv1.RemoveMemberRequest{Community: "acme", UserId: people["leaver"].ID}))

	outcomes := map[bool]int{}
	for _, setting := range [][2]string{{"public", "false"}, {"private", "false"}, {"private", "true"}, {"public", "true"}} {
		w.Exec("UPDATE community.communities SET visibility = $1, auto_join = $2::text::boolean", setting[0], setting[1])
		for _, category := range []string{"general", "staff"} {
			w.must(w.Threads.UpdateTopic(w.acme.Owner.Ctx, &communityv1.UpdateTopicRequest{Community: "acme", TopicId: topic, Category: &category}))
			for name, person := range people {
				told := len(w.unread(person)) > 0
				_, err := w.Threads.GetTopic(person.Ctx, &communityv1.GetTopicRequest{Community: "acme", TopicId: topic})
				assert.Equal(t, err == nil, told, "%s, in %s, with %v", name, category, setting)
				outcomes[told]++
				// Reading may have joined them.
				w.Exec("DELETE FROM community.members WHERE user_id = ANY($1)",
					[]string{people["outsider"].ID, people["outsider by provider"].ID, people["leaver"].ID})
			}
		}
	}
	assert.Len(t, outcomes, 2)

	w.must(w.Bans.PutBan(w.acme.Owner.Ctx, &communityv1.PutBanRequest{Community: "acme", UserId: people["insider"].ID}))
	assert.Empty(t, w.unread(people["insider"]))
}

func TestReadingTheInbox(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	reader, other := w.acme.Member("member"), w.acme.Member("member")
	w.watch(reader, "categories", "general")
	w.watch(other, "categories", "general")
	var topics []string
	for i := range 5 {
		topics = append(topics, w.acme.Topic(w.acme.Owner, fmt.Sprint("Pump ", i), "Why?"))
		w.settle()
	}
	marked, err := w.Notifications.MarkNotificationsRead(reader.Ctx, &communityv1.MarkNotificationsReadRequest{
		Ids: []string{w.inbox(reader).GetNotifications()[1].GetId()}, About: topics[1],
	})
	require.NoError(t, err)
	assert.EqualValues(t, 3, marked.GetUnreadCount())
	assert.Len(t, w.unread(other), 5)

	for unread, want := range map[bool]string{false: "43210", true: "420"} {
		var got string
		for cursor, more := "", true; more; more = cursor != "" {
			page, err := w.Notifications.ListNotifications(reader.Ctx, &communityv1.ListNotificationsRequest{
				Unread: unread, Limit: new(int32(2)), Cursor: cursor,
			})
			require.NoError(t, err)
			for _, n := range page.GetNotifications() {
				got += n.GetTitle()[len("Pump "):]
			}
			cursor = page.GetNextCursor().GetValue()
		}
		assert.Equal(t, want, got)
	}
	_, err = w.Notifications.MarkNotificationsRead(reader.Ctx, &communityv1.MarkNotificationsReadRequest{})
	stacktest.RequireCode(t, apierr.InvalidRequest, err)
}

func TestHandles(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	w.must(w.Accounts.SignUp(t.Context(), &communityv1.SignUpRequest{
		Name: "José  O'Neil", Email: "first@example.com", Password: stacktest.Password,
	}))
	first, second := w.SignIn("first@example.com"), w.Person("jose o neil")
	assert.Equal(t, "@jose-o-neil", w.handle(first))
	assert.Regexp(t, `^@jose-o-neil-\d+$`, w.handle(second))
	assert.Equal(t, "@member", w.handle(w.Person("李")))

	_, err := w.Accounts.UpdateMe(second.Ctx, &communityv1.UpdateMeRequest{Handle: new("Jose-O-Neil")})
	stacktest.RequireCode(t, apierr.Conflict, err)
	w.must(w.Accounts.UpdateMe(second.Ctx, &communityv1.UpdateMeRequest{Handle: new(" @Jo.N ")}))
	assert.Equal(t, "@jo.n", w.handle(second))
}
