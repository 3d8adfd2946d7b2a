package e2e_test

import (
	"encoding/base64"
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

// The files of a release's snapshot. They are never regenerated, because they represent what that release's users have stored.
const (
	databaseFile    = "database.dump"
	exportFile      = "export.jsonl"
	clientStateFile = "memory.json"
)

var snapshotSettings = []string{
	"HAMLET_PUBLIC_URL=https://hamlet.example.com",
	"HAMLET_WEBHOOK_ENCRYPTION_KEY=the key of every kept release",
	"HAMLET_WEBHOOK_ALLOW_CIDRS=127.0.0.1/32",
}

// clientState is what an installation's users hold outside it, such as keys. Its field names are stored in the snapshots.
type clientState struct {
	OperatorKey, AgentKey, Email, Password, InviteToken string
	// Webhook is the route of a paused webhook that has a pending delivery.
	Webhook, WebhookSecret string
	PendingApproval        string
	// Answers has the response body of each route.
	Answers map[string]json.RawMessage
}

// saveSnapshot fills an installation of this release, and saves a snapshot of it in the folder.
func saveSnapshot(t *testing.T, dir string) {
	t.Helper()
	f := newFixture(t, 1, snapshotSettings...)
	f.populate()
	f.renew()
	admin := f.Operator
	image := admin.OK("POST "+acme+"/attachments", object{"data": base64.StdEncoding.EncodeToString(stacktest.Image())})
	shows := "![](/api/v1" + acme + "/attachments/" + image.Get("id").Str + ")"
	graphs := object{"category": "general", "title": "Graphs", "content": shows, "tags": []string{"c#"}}
	admin.OK("POST "+acme+"/topics", graphs)
	for _, watched := range []string{"categories/ideas", "topics/valves", "tags/c%23"} {
		admin.OK("PUT "+acme+"/watches/"+watched, nil)
	}
	admin.OK("POST "+acme+"/topics", object{"category": "general", "title": "The code is swordfish", "content": "It is swordfish."})
	redaction := "/redactions/" + admin.OK("POST "+acme+"/redactions", object{"text": "swordfish"}).Get("id").Str
	admin.OK("POST "+acme+"/suggest", object{"question": "Who repairs the lift?"})
	admin.RegisterClient("Editor", "http://localhost/back")
	m := clientState{OperatorKey: admin.Key, AgentKey: f.agent.Key, Password: stacktest.Password}
	m.PendingApproval = f.holdReply("Held over the upgrade.")
	m.Email = f.person("moderator").OK("GET /me", nil).Get("email").Str
	m.InviteToken = admin.OK("POST "+acme+"/invites", object{"role": "admin", "expires_at": "2100-01-01T00:00:00Z"}).Get("token").Str
	rejected := f.holdReply("Rejected.")
	admin.OK("POST "+acme+"/approvals/"+rejected+"/reject", object{"reason": "Off the point."})
	spammerID := f.person("member").OK("GET /me", nil).Get("id").Str
	admin.OK("PUT "+acme+"/bans/"+spammerID, object{"reason": "Spam"})
	webhook := admin.OK("POST "+acme+"/webhooks", object{"url": admin.URL + "/unused", "events": []string{"flag.created"}})
	m.Webhook = acme + "/webhooks/" + webhook.Get("id").Str
	m.WebhookSecret = webhook.Get("secret").Str
	admin.OK("PATCH "+m.Webhook, object{"paused": true})
	admin.OK("POST "+acme+"/flags", object{"post_id": f.topic, "reason": "spam"})
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 1, f.count("SELECT count(*) FROM webhook.deliveries"))
		assert.Equal(c, 1, f.count("SELECT count(*) FROM search.questions"))
		assert.Equal(c, 1, f.count("SELECT count(*) FROM community.redactions WHERE pass = 2 AND pass_ended_at IS NOT NULL"))
		assert.Zero(c, f.count(`SELECT count(*) FROM search.indexes JOIN community.content_versions v USING (community_id)
			WHERE indexes.version < v.version`))
		assert.Zero(c, f.count(`SELECT count(*) FROM (TABLE approvals.outbox UNION ALL TABLE webhook.outbox) e
			WHERE type <> 'write.released' AND id NOT IN (SELECT id FROM community.audit_entries)`))
	})
	// The snapshot must behave the same on any date.
	f.exec("UPDATE approvals.approvals SET expires_at = '2100-01-01'")
	f.exec("UPDATE webhook.deliveries SET updated_at = '2100-01-01', due_at = '2000-01-01'")

	output, err := f.hamlet("export", "--community", "acme", "--out", filepath.Join(dir, exportFile))
	require.NoError(t, err, output)
	m.Answers = map[string]json.RawMessage{}
	conversation := admin.OK("GET "+acme+"/conversations", nil).Get("conversations.0.id").Str
	routes := []string{"/me", "/users", "/audit", m.Webhook + "/deliveries"}
	for _, route := range []string{
		"", "/categories", "/groups", "/groups/staff/members", "/members", "/bans", "/invites", "/agents",
		"/topics", "/topics/rattle-2", "/topics/valves", "/topics/our-discount", "/articles", "/articles/price-list",
		"/flags", "/approvals", "/webhooks", "/conversations/" + conversation + "/messages", "/audit",
		"/tags", "/topics/graphs", "/watches/categories/ideas", "/watches/topics/valves", "/watches/tags/c%23", redaction,
	} {
		routes = append(routes, acme+route)
	}
	for _, route := range routes {
		m.Answers[route] = json.RawMessage(admin.OK("GET "+route, nil).Body)
	}

	runPostgres(t, "pg_dump", "--format=custom", "--file", filepath.Join(dir, databaseFile), f.DatabaseURL)
	encoded, err := json.MarshalIndent(m, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, clientStateFile), encoded, 0o644))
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
