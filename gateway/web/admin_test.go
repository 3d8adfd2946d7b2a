package web_test

import (
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestSettingsExportAndDeletion(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.Topic(w.acme.Owner, "Worth keeping", "Its details.")
	stored := func() *communityv1.Community {
		community, err := w.Communities.GetCommunity(w.acme.Owner.Ctx, &communityv1.GetCommunityRequest{Community: "acme"})
		require.NoError(t, err)
		return community
	}
	saved := w.owner.open("/c/acme/admin").
		send("Save", typed{"name": "Acme", "description": "Two\nlines.", "auto_join": "true", "network": "moderated"})
	saved = saved.send("Save", typed{"language": "french"})
	assert.Equal(t, "Two\nlines.", stored().GetDescription())
	assert.Equal(t, "moderated", stored().GetNetwork())
	assert.True(t, stored().GetAutoJoin())
	saved = saved.send("Save", typed{"description": "", "auto_join": "", "visibility": "private", "network": "closed"})
	assert.Empty(t, stored().GetDescription())
	assert.Equal(t, "private", stored().GetVisibility())
	assert.False(t, stored().GetAutoJoin())
	assert.Equal(t, "french", stored().GetLanguage())

	saved.follow("Audit log").says("topic.created").send("Filter", typed{"transport": "web", "since": "2020-01-01"}).
		says("community.updated").omits("topic.created")

	export := saved.send("Download the export", nil)
	assert.Regexp(t, `^attachment; filename="acme-.*\.jsonl"$`, export.header.Get("Content-Disposition"))
	assert.Contains(t, export.body, `"Worth keeping"`)

	saved.send("Delete for good", typed{"confirm": " Acme "}).says("The community is deleted")
	w.owner.get("/c/acme").is(http.StatusNotFound)
}

func TestGroupsCategoriesAndMembers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	person := w.acme.Member("member")
	member := w.signedIn(person)

	group := w.owner.open("/c/acme/admin/groups").send("Create group", typed{"name": "Staff", "slug": "staff"}).
		send("Save", typed{"name": "The staff"}).says("The staff")
	categories := group.follow("Categories").send("Create category", typed{"name": "Backstage", "slug": "backstage", "groups": "staff"})
	member.open("/c/acme").omits("Backstage")
	group = group.send("Add", typed{"user_id": person.ID})
	member.open("/c/acme").says("Backstage")
	group.send("Take out", nil).says("Nobody is in this group")

	categories = categories.follow("Backstage").send("Save", typed{"name": "Green room"})
	member.open("/c/acme").omits("Green room")
	categories.follow("Green room").send("Save", typed{"groups": ""})
	member.open("/c/acme").says("Green room")
	categories.follow("Green room").send("Delete", nil).omits("Green room")
	group.send("Delete for good", nil).says("There are no groups yet")

	members := group.follow("Members").in("tr", person.Email).send("Save", typed{"role": "moderator"})
	member.open("/c/acme/approvals")
	members.in("tr", person.Email).send("Remove them", nil).omits(person.Email)
	member.get("/c/acme/approvals").is(http.StatusForbidden)
}

func TestInvitations(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.Update(&communityv1.UpdateCommunityRequest{Visibility: new("private")})
	invite := func(role string) string {
		return w.owner.open("/c/acme/admin/invites").send("Create a link", typed{"role": role}).secret()
	}

	link, account := invite("moderator"), typed{"name": "Newcomer", "email": "newcomer@example.com", "password": "tiny"}
	refused := w.anonymous().open(link).press("Create account", account).is(http.StatusBadRequest)
	assert.Equal(t, "/c/acme", refused.send("Create account", typed{"password": stacktest.Password}).says("Newcomer", "Approvals").url.Path)
	w.anonymous().get(link).is(http.StatusNotFound)

	w.anonymous().open(invite("member")).follow("Sign in").
		send("Sign in", typed{"email": w.Person("Regular").Email, "password": stacktest.Password}).
		send("Accept as Regular", nil).says("Ask a question")

	link = invite("member")
	w.owner.open("/c/acme/admin/invites").send("Withdraw", nil).says("No invitation is waiting")
	w.anonymous().get(link).is(http.StatusNotFound)
}

func TestAgents(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	keyIn := regexp.MustCompile(`hmlt_\w+`).FindString
	created := w.owner.open("/c/acme/admin/agents").
		send("Create agent", typed{"name": "build-bot", "scopes": "community:read reply:create", "auto_approve": "reply:create"})
	assert.Contains(t, created.secret(), w.URL+"/c/acme/mcp")
	first := keyIn(created.secret())
	require.True(t, w.accepts(first))

	id := path.Base(created.follow("Agents").follow("build-bot").omits(first).url.Path)
	stored := func() *communityv1.Agent {
		agent, err := w.Agents.GetAgent(w.acme.Owner.Ctx, &communityv1.GetAgentRequest{Community: "acme", Id: id})
		require.NoError(t, err)
		return agent
	}
	saved := created.send("Save", typed{"name": "release-bot", "role": "moderator"}).says("release-bot")
	assert.Equal(t, "moderator", stored().GetRole())
	assert.Equal(t, []string{"community:read", "reply:create"}, stored().GetScopes())
	assert.Equal(t, []string{"reply:create"}, stored().GetAutoApprove())

	second := keyIn(saved.send("Create key", typed{"name": "Spare"}).secret())
	saved.in("tr", "first key").send("Revoke", nil)
	assert.False(t, w.accepts(first))
	assert.True(t, w.accepts(second))

	saved = saved.send("Save", typed{"scopes": "", "auto_approve": "", "disabled": "true"})
	assert.Empty(t, stored().GetScopes())
	assert.Empty(t, stored().GetAutoApprove())
	assert.True(t, stored().GetDisabled())
	saved.send("Delete it and its keys", nil).says("There are no agents yet")

	id = path.Base(w.owner.open("/c/acme/admin/agents").send("Create agent", typed{"name": "idle-bot", "scopes": ""}).follow("Agents").
		follow("idle-bot").url.Path)
	assert.Empty(t, stored().GetScopes())
}

func TestWebhooks(t *testing.T) {
	t.Parallel()
	w := newWorld(t, settings.Env{"HAMLET_WEBHOOK_RETRY_SCHEDULE": "1ms"})
	var accepted atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/broken" {
			http.Error(response, "Out of order.", http.StatusInternalServerError)
			return
		}
		accepted.Add(1)
	}))
	t.Cleanup(receiver.Close)

	created := w.owner.open("/c/acme/admin/webhooks").
		send("Create webhook", typed{"url": receiver.URL + "/broken", "description": "Chat", "events": "topic.created"})
	require.True(t, strings.HasPrefix(created.secret(), "whsec_"), created.secret())
	assert.NotEqual(t, created.secret(), created.send("Rotate", nil).secret())
	address := created.send("Pause", nil).says("paused").send("Resume", nil).says("active").url.Path
	await := func(status string) screen {
		stacktest.Eventually(t, func(c *assert.CollectT) {
			assert.NotContains(c, w.owner.get(address+"?status="+status).text(), "no deliveries")
		})
		return w.owner.open(address)
	}

	w.acme.Topic(w.acme.Owner, "An event", "Its details.")
	await("failed").says("HTTP 500", "Out of order.").send("Save", typed{"url": receiver.URL, "description": "Team chat"}).
		says("Team chat").send("Replay all that failed", nil)
	webhook := await("succeeded")
	for _, button := range []string{"Send it again", "Send a test event"} {
		before := accepted.Load()
		webhook.send(button, nil)
		stacktest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, before+1, accepted.Load()) })
	}
	webhook.send("Delete it and its log", nil).says("There are no webhooks yet")
}

func TestASecretIsShownEvenIfItsPageThenFails(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	form := w.owner.open("/keys")
	w.Exec("ALTER TABLE community.users RENAME avatar_url TO broken")
	assert.True(t,
		strings.HasPrefix(form.press("Create key", typed{"name": "Laptop"}).is(http.StatusInternalServerError).secret(), "hmlt_u_"))
}
