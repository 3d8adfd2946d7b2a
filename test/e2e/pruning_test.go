package e2e_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestOnlyExpiredRowsArePruned(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 1, "HAMLET_WEBHOOK_ALLOW_CIDRS=127.0.0.1/32")
	webhook := subscribe(t, f.Operator, acme, func(*http.Request, gjson.Result) int { return http.StatusOK })
	for i := range 2 {
		f.person("member")
		f.Operator.OK("POST /users/"+f.Operator.OK("GET /me", nil).Get("id").Str+"/password-reset", nil)
		f.approve(f.holdReply(fmt.Sprint("reply ", i)), "applied")
		f.Operator.OK("POST "+acme+"/invites", nil)
		f.Operator.OK("POST "+acme+"/suggest", object{"question": "Where is the wiki?"})
		f.Operator.OK("POST "+acme+"/attachments", object{"data": stacktest.Image()})
		f.Operator.RegisterClient("Editor", "http://localhost/back")
		f.Operator.OK("POST "+webhook+"/rotate-secret", nil)
		f.Operator.As("").Do("POST /sign-in", object{"email": "nobody@example.com", "password": "a guess"})
	}
	f.exec("UPDATE community.users SET provider_groups = '{sre}', provider_groups_read_at = now()")
	kinds := []struct{ table, rows, column, tooOld string }{
		{"community.keys", "kind = 'sign_in'", "expires_at", "31 days"},
		{"community.users", "provider_groups <> '{}'", "provider_groups_read_at", "31 days"},
		{"community.oauth_clients", "true", "expires_at", "1 minute"},
		{"community.attachments", "true", "uploaded_at", "17 days"},
		{"community.invites", "true", "expires_at", "1 minute"},
		{"community.account_links", "true", "expires_at", "1 minute"},
		{"community.notices", "true", "created_at", "91 days"},
		{"community.password_attempts", "true", "resets_at", "1 minute"},
		{"community.receipts", "result IS NOT NULL", "created_at", "25 hours"},
		{"search.questions", "true", "asked_at", "91 days"},
		{"webhook.deliveries", "status = 'succeeded'", "updated_at", "31 days"},
		{"webhook.secrets", "expires_at IS NOT NULL", "expires_at", "1 minute"},
		{"webhook.seen_events", "true", "seen_at", "10 days"},
	}
	const unsentEvents = "SELECT count(*) FROM (TABLE community.outbox UNION ALL TABLE approvals.outbox UNION ALL TABLE webhook.outbox) e"
	stacktest.Eventually(t, func(c *assert.CollectT) {
		// The receiver knows only the first secret, which is about to expire.
		assert.Zero(c, f.count(unsentEvents)+f.count("SELECT count(*) FROM webhook.deliveries WHERE status = 'pending'"))
		for _, k := range kinds {
			assert.Greater(c, f.count("SELECT count(*) FROM "+k.table+" WHERE "+k.rows), 1, k.table)
		}
	})
	f.Stop()
	f.exec("UPDATE community.password_attempts SET resets_at = now() + interval '1 hour'")
	for _, k := range kinds {
		f.exec(fmt.Sprintf("UPDATE %s SET %s = now() - interval '%s' WHERE ctid = (SELECT ctid FROM %[1]s WHERE %[4]s LIMIT 1)",
			k.table, k.column, k.tooOld, k.rows))
	}

	for _, name := range []component.Name{component.Community, component.Search, component.Approvals, component.Webhook} {
		f.Replicas[name][0].Start()
	}
	stacktest.Eventually(t, func(c *assert.CollectT) {
		require.Zero(c, f.count(unsentEvents))
		for _, k := range kinds {
			expired := fmt.Sprintf("SELECT count(*) FROM %s WHERE %s AND %s <= now() - interval '%s'", k.table, k.rows, k.column, k.tooOld)
			require.Zero(c, f.count(expired), k.table)
			require.Positive(c, f.count("SELECT count(*) FROM "+k.table+" WHERE "+k.rows), k.table)
		}
	})
}
