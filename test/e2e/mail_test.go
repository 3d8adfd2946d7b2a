package e2e_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/smtptest"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

func TestMailWaitsForAServerThatItCanTrust(t *testing.T) {
	t.Parallel()
	certified := httptest.NewTLSServer(http.NotFoundHandler()) // Only its certificate is used, which is for loopback.
	certified.Close()
	authority := filepath.Join(t.TempDir(), "ca.crt")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw}), 0o600))
	certified.TLS.NextProtos = nil
	startTLS, implicitTLS := smtptest.StartTLS(t, "smtp", certified.TLS), smtptest.StartTLS(t, "smtps", certified.TLS)

	cluster := harness.StartCluster(t, 1, "HAMLET_MAIL_FROM="+smtptest.From, "HAMLET_SMTP_URL=smtp://"+harness.FreeAddress(t))
	operator, community := cluster.Operator, cluster.Replicas[component.Community][0]
	operator.OK("POST /communities", object{"slug": "acme", "visibility": "public"})
	invite := func(address string) { operator.OK("POST /communities/acme/invites", object{"email": address}) }
	// This also waits for the gateway to find a restarted service.
	awaitQueue := func(path, want string) {
		stacktest.Poll(t, func(c *assert.CollectT) {
			queue, err := operator.Try("GET /mail", nil)
			require.NoError(c, err)
			assert.Regexp(c, want, queue.Get(path).String())
		})
	}

	invite("first@example.com")
	awaitQueue("mails.0.last_error", "connection refused")
	assert.Regexp(t, `\nhamlet_mail_age_seconds\S* [\d.]*[1-9]`, community.Ops("/metrics").Body)
	community.Restart("HAMLET_SMTP_URL=" + startTLS.URL)
	awaitQueue("mails.0.last_error", "certificate")
	assert.NotContains(t, cluster.Log(), "p%40ss")

	community.Restart("HAMLET_SMTP_URL="+startTLS.URL, "SSL_CERT_FILE="+authority)
	assert.True(t, strings.HasPrefix(startTLS.Await("first@example.com", 1).Link(), operator.URL+"/invites/"))
	community.Restart("HAMLET_SMTP_URL="+implicitTLS.URL, "SSL_CERT_FILE="+authority)
	awaitQueue("enabled", "true")
	invite("second@example.com")
	implicitTLS.Await("second@example.com", 1)
}
