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
	operator.OK("POST /communities", object{"slug": "acme"})
	invite := func(address string) { operator.OK("POST /communities/acme/invites", object{"email": address}) }
	awaitProblem := func(problem string) {
		stacktest.Poll(t, func(c *assert.CollectT) {
			assert.Contains(c, operator.OK("GET /mail", nil).Get("mails.0.last_error").Str, problem)
		})
	}

	invite("first@example.com")
	awaitProblem("connection refused")
	assert.Regexp(t, `\nhamlet_mail_age_seconds\S* [\d.]*[1-9]`, community.Ops("/metrics").Body)
	community.Restart("HAMLET_SMTP_URL=" + startTLS.URL)
	awaitProblem("certificate")
	assert.NotContains(t, cluster.Log(), "p%40ss")

	community.Restart("HAMLET_SMTP_URL="+startTLS.URL, "SSL_CERT_FILE="+authority)
	assert.True(t, strings.HasPrefix(startTLS.Await("first@example.com", 1).Link(), operator.URL+"/invites/"))
	community.Restart("HAMLET_SMTP_URL="+implicitTLS.URL, "SSL_CERT_FILE="+authority)
	invite("second@example.com")
	implicitTLS.Await("second@example.com", 1)
}
