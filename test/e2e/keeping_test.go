package e2e_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/localpg"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

// The files of a release that is kept. They are never made again: they stand for what its users have stored.
const (
	databaseFile = "database.dump"
	exportFile   = "export.jsonl"
	memoryFile   = "memory.json"
)

var keptSettings = []string{
	"HAMLET_PUBLIC_URL=https://hamlet.example.com", "HAMLET_WEBHOOK_ENCRYPTION_KEY=the key of every kept release", "HAMLET_WEBHOOK_ALLOW_CIDRS=127.0.0.1/32",
}

// memory is what an installation's users hold outside it.
type memory struct {
	OperatorKey, AgentKey, Email, Password, InviteToken string
	// Webhook is the route of one that is paused, with a delivery waiting.
	Webhook, WebhookSecret string
	PendingApproval        string
	// Answers has the body that each route gave.
	Answers map[string]json.RawMessage
}

// keepRelease fills an installation of this release, and saves it in the folder.
func keepRelease(t *testing.T, dir string) {
	t.Helper()
	d := newDesk(t, 1, keptSettings...)
	d.furnish()
	d.renew()
	admin := d.Operator
	m := memory{OperatorKey: admin.Key, AgentKey: d.agent.Key, Password: stacktest.Password, PendingApproval: d.holdReply("Held over the upgrade.")}
	m.Email = d.person("moderator").OK("GET /me", nil).Get("email").Str
	m.InviteToken = admin.OK("POST "+acme+"/invites", object{"role": "admin", "expires_at": "2100-01-01T00:00:00Z"}).Get("token").Str
	admin.OK("POST "+acme+"/approvals/"+d.holdReply("Rejected.")+"/reject", object{"reason": "Off the point."})
	admin.OK("PUT "+acme+"/bans/"+d.person("member").OK("GET /me", nil).Get("id").Str, object{"reason": "Spam"})
	webhook := admin.OK("POST "+acme+"/webhooks", object{"url": admin.URL + "/unused", "events": []string{"flag.created"}})
	m.Webhook, m.WebhookSecret = acme+"/webhooks/"+webhook.Get("id").Str, webhook.Get("secret").Str
	admin.OK("PATCH "+m.Webhook, object{"paused": true})
	admin.OK("POST "+acme+"/flags", object{"post_id": d.topic, "reason": "spam"})
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 1, d.count("SELECT count(*) FROM webhook.deliveries"))
		assert.Zero(c, d.count("SELECT count(*) FROM search.indexes JOIN community.content_versions v USING (community_id) WHERE indexes.version < v.version"))
		assert.Zero(c, d.count(`SELECT count(*) FROM (TABLE approvals.outbox UNION ALL TABLE webhook.outbox) e
			WHERE type <> 'write.released' AND id NOT IN (SELECT id FROM community.audit_entries)`))
	})
	// The files must open alike on any date.
	d.exec("UPDATE approvals.approvals SET expires_at = '2100-01-01'")
	d.exec("UPDATE webhook.deliveries SET updated_at = '2100-01-01', due_at = '2000-01-01'")

	output, err := d.hamlet("export", "--community", "acme", "--out", filepath.Join(dir, exportFile))
	require.NoError(t, err, output)
	m.Answers = map[string]json.RawMessage{}
	conversation := admin.OK("GET "+acme+"/conversations", nil).Get("conversations.0.id").Str
	routes := []string{"/me", "/users", "/audit", m.Webhook + "/deliveries"}
	for _, route := range []string{
		"", "/categories", "/groups", "/groups/staff/members", "/members", "/bans", "/invites", "/agents", "/topics", "/topics/rattle-2", "/topics/valves",
		"/topics/our-discount", "/articles", "/articles/price-list", "/flags", "/approvals", "/webhooks", "/conversations/" + conversation + "/messages", "/audit",
	} {
		routes = append(routes, acme+route)
	}
	for _, route := range routes {
		m.Answers[route] = json.RawMessage(admin.OK("GET "+route, nil).Body)
	}

	runPostgres(t, "pg_dump", "--format=custom", "--file", filepath.Join(dir, databaseFile), d.DatabaseURL)
	encoded, err := json.MarshalIndent(m, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, memoryFile), encoded, 0o644))
}

func runPostgres(t *testing.T, program string, args ...string) {
	t.Helper()
	bin, err := localpg.BinDir()
	require.NoError(t, err)
	output, err := exec.CommandContext(t.Context(), filepath.Join(bin, program), args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func readFile(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return content
}
