package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

const stale = "Nothing was saved, because this was changed after you opened the page."

func TestAStaleFormDoesNotOverwriteChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ctx, member, agent := w.acme.Owner.Ctx, w.acme.Member("member"), w.acme.GatedAgent()
	w.acme.RestrictedCategory("staff")
	must := func(_ proto.Message, err error) { require.NoError(t, err) }

	older := w.owner.open("/c/acme/admin/categories").follow("Support")
	must(w.Communities.UpdateCategory(ctx, &communityv1.UpdateCategoryRequest{
		Community: "acme",
		Slug:      "support",
		Groups:    []string{"staff"},
	}))
	refused := older.press("Save", typed{"description": "Typed with care."}).is(http.StatusConflict).says(stale)
	refused.says("Typed with care.", "changed this to staff").send("Save", nil)
	category, err := w.Communities.GetCategory(ctx, &communityv1.GetCategoryRequest{Community: "acme", Slug: "support"})
	require.NoError(t, err)
	assert.Equal(t, []string{"staff"}, category.GetGroups())
	assert.Equal(t, "Typed with care.", category.GetDescription())

	older = w.owner.open("/c/acme/admin/agents/" + agent.ID)
	must(w.Agents.UpdateAgent(ctx, &communityv1.UpdateAgentRequest{Community: "acme", Id: agent.ID, Disabled: new(true)}))
	older.press("Save", typed{"name": "renamed"}).is(http.StatusConflict).says("changed this to ticked").send("Save", nil).says("renamed")
	assert.False(t, w.accepts(agent.Key))

	older = w.owner.open("/c/acme/admin/members").in("tr", "A member")
	must(w.Members.UpdateMember(ctx, &communityv1.UpdateMemberRequest{Community: "acme", UserId: member.ID, Role: new("admin")}))
	older.press("Save", typed{"role": "moderator"}).is(http.StatusConflict).says("changed this to admin. Yours is kept")

	older = w.owner.open("/c/acme/u/" + member.ID + "/ban")
	must(w.Bans.PutBan(ctx, &communityv1.PutBanRequest{Community: "acme", UserId: member.ID, Reason: "Abuse"}))
	older.press("Ban them", typed{"until": "2100-01-01"}).is(http.StatusConflict).
		says("changed this to Abuse", "This form changes that ban")

	older = w.owner.open("/c/acme/admin")
	w.acme.Update(&communityv1.UpdateCommunityRequest{Visibility: new("private"), Name: new("Theirs")})
	refused = older.press("Save", typed{"name": "Mine"}).is(http.StatusConflict).says("changed this to Private", "changed this to Theirs")
	refused.send("Save", nil).says("Mine")
	w.anonymous().get("/c/acme").is(http.StatusNotFound)
}

func TestAStaleEditDoesNotRestoreRemovedText(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ctx, author := w.acme.Owner.Ctx, w.acme.Member("member")
	w.acme.RestrictedCategory("staff")
	topic := w.acme.Topic(author, "A question", "The login fails.\r\nThe password is hunter2.")
	editor := "/c/acme/t/a-question/posts/" + topic + "/edit"
	onlyTitle, alsoText, previewed := w.signedIn(author).open(editor), w.signedIn(author).open(editor), w.signedIn(author).open(editor)
	_, err := w.Threads.UpdatePost(ctx, &communityv1.UpdatePostRequest{Community: "acme", PostId: topic, Content: "The login fails."})
	require.NoError(t, err)

	refused := alsoText.press("Save", typed{"content": "The login fails.\nThe password is hunter2.\nAny ideas?"}).is(http.StatusConflict)
	assert.Contains(t, valueOf(refused.control("content")), "Any ideas?")
	refused.in("ins", "hunter2")
	refused = onlyTitle.press("Save", typed{"title": "A better title"}).is(http.StatusConflict).says(stale).omits("hunter2")
	assert.Equal(t, "A question", w.acme.Thread(topic).GetTopic().GetTitle(), "a refused form saves no part of itself")
	refused.send("Save", nil).says("A better title").omits("hunter2")
	previewed.send("Preview", nil).says("Someone else has changed this").omits("hunter2").send("Save", nil).says("A better title").
		omits("hunter2")

	older := w.owner.open(editor)
	_, err = w.Threads.UpdateTopic(ctx, &communityv1.UpdateTopicRequest{Community: "acme", TopicId: topic, Category: new("staff")})
	require.NoError(t, err)
	older.press("Save", typed{"content": "Reworded."}).is(http.StatusConflict).says("changed this to staff").send("Save", nil).
		says("Reworded.")
	assert.Equal(t, "staff", w.acme.Thread(topic).GetTopic().GetCategory())
}

func TestEveryFormThatEditsSendsItsVersion(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.RestrictedCategory("staff")
	topic := w.acme.Topic(w.acme.Owner, "A question", "text")
	w.acme.Article("Priming", "text")
	webhook, err := w.Webhooks.CreateWebhook(w.acme.Owner.Ctx, &webhookv1.CreateWebhookRequest{Community: "acme", Url: w.URL + "/nowhere"})
	require.NoError(t, err)
	for _, form := range []struct {
		page, button  string
		first, second typed
	}{
		{"/account", "Save", typed{"name": "Theirs"}, typed{"name": "Mine"}},
		{"/c/acme/kb/priming/edit", "Publish", typed{"title": "Theirs"}, typed{"content": "Mine."}},
		{"/c/acme/admin/groups/staff", "Save", typed{"name": "Theirs"}, typed{"name": "Mine"}},
		{"/c/acme/admin/webhooks/" + webhook.GetId(), "Save", typed{"categories": "staff"}, typed{"description": "Mine"}},
		{"/c/acme/admin/webhooks/" + webhook.GetId(), "Pause", nil, nil},
		{"/c/acme/t/" + topic, "Lock", nil, nil},
	} {
		first, second := w.owner.open(form.page), w.owner.open(form.page)
		first.send(form.button, form.first)
		second.press(form.button, form.second).is(http.StatusConflict).says(stale)
	}
}
