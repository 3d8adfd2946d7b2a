package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestAMemberRunsTheirOwnAgent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	person := w.acme.Member("member")
	member := w.signedIn(person)
	w.holdTopic(w.acme.GatedAgent(), "The community's agent asks")

	connect := member.open("/c/acme").omits("Approvals").follow("Connect").
		says(w.URL+"/c/acme/mcp/oauth", "claude mcp add", "mcpServers", "VS Code", "codex mcp add")
	created := connect.send("Create agent", typed{"name": "Script"}).says("A member's Script").omits("Publish without approval")
	assert.Contains(t, created.secret(), "hmlt_live_")
	created.send("Save", typed{"name": "Cron"}).says("A member's Cron").send("Revoke", nil).says("It has no key")
	member.get("/c/acme/admin/agents").is(http.StatusForbidden)
	w.owner.open("/c/acme/admin/agents?personal=true").follow("A member's Cron").says("Publish without approval").omits("New key")

	agent := w.acme.PersonalAgent(person)
	w.holdTopic(agent, "My agent asks")
	inbox := member.open("/c/acme").says("Approvals 1").follow("Approvals").omits("The community's agent asks")
	inbox.send("Approve", nil).says("My agent asks")
	member.open("/c/acme").follow("My agent asks").follow("Edit").send("Save", typed{"content": "As I put it."}).says("As I put it.")

	w.owner.open("/c/acme/admin").send("Save", typed{"personal_agents": "moderated"})
	member.open(w.holdTopic(agent, "My agent asks again")).says("a moderator decides").omits("Reject")
	w.acme.Update(&communityv1.UpdateCommunityRequest{PersonalAgents: new("off")})
	member.open("/c/acme/connect").says("turned off", "Cron").omits("claude mcp add")
}

func TestProviderGroupsAreTypedOneToALine(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.RestrictedCategory("staff")
	saved := w.owner.open("/c/acme/admin/groups/staff").send("Save", typed{"provider_groups": " SRE team\n\ncn=ops,dc=example\n"})
	assert.Equal(t, "SRE team\ncn=ops,dc=example", valueOf(saved.control("provider_groups")))
	assert.Empty(t, valueOf(saved.send("Save", typed{"provider_groups": ""}).control("provider_groups")))
}
