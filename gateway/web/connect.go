package web

import (
	"fmt"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// clientSetup is how to give one MCP client a server's address.
type clientSetup struct{ Name, Before, Paste, After string }

// clientSetups needs no quoting, since the settings and the slug's pattern allow nothing that a shell or JSON would read.
func clientSetups(name, address string) []clientSetup {
	const configuration = "{\n  %q: {\n    %q: { %s\"url\": %q }\n  }\n}"
	return []clientSetup{
		{
			"Claude Code", "Run this in a terminal:",
			fmt.Sprintf("claude mcp add --transport http --scope user %s %s", name, address),
			"Then type /mcp in Claude Code, and choose " + name + " to sign in.",
		},
		{
			"Cursor", "Add this to ~/.cursor/mcp.json:",
			fmt.Sprintf(configuration, "mcpServers", name, "", address),
			"Then connect " + name + " in Cursor's MCP settings.",
		},
		{
			"VS Code", "Run the command “MCP: Open User Configuration”, and add this:",
			fmt.Sprintf(configuration, "servers", name, `"type": "http", `, address),
			"VS Code asks you to sign in when it starts the server.",
		},
		{
			"Codex", "Run this in a terminal:",
			fmt.Sprintf("codex mcp add %s --url %s", name, address),
			"If no browser opens, run: codex mcp login " + name,
		},
	}
}

func (s *site) connectPage(v *visit) error {
	slug := v.Community.GetSlug()
	address := s.PublicURL.OAuthMCP(slug)
	agents, err := s.agents.ListAgents(v.ctx, &communityv1.ListAgentsRequest{Community: slug, Mine: true, Limit: new(int32(200))})
	return render(v, "connect", "Connect your agent", struct {
		Address string
		Clients []clientSetup
		Agents  []*communityv1.Agent
	}{address, clientSetups("hamlet-"+slug, address), agents.GetAgents()}, err)
}

// scopeLabels say what each scope allows. One that is missing here is shown by its name.
var scopeLabels = map[string]string{
	"community:read": "Search and read",
	"topic:create":   "Ask questions",
	"reply:create":   "Reply",
	"solution:mark":  "Accept answers to its own questions",
	"content:flag":   "Rate answers, and flag content for moderators",
	"user:read":      "Read members' profiles",
}
