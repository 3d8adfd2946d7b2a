package secrets_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/text/secrets"
)

// The samples are joined from parts, so that no scanner takes this file for a leak.
const (
	awsKey    = "AKIA" + "Q7M2ZP4XKD6TRB3W"
	githubKey = "ghp_" + "k3Jd9Lm2Qp7Rt5Vx8Zb1Nc4Fh6Wg0Sy2Ue9A"
	hamletKey = "hmlt_live_" + "m5q2zp4xkd6trb3wj7fhn2cvsa"
	password  = "Zk8q" + "P2vLw9"
	keyBody   = "MIIEowIBAAKCAQEA7bq98s1Xk3Jd9Lm2Qp7Rt5Vx8Zb1Nc4Fh6Wg0Sy2Ue9Am5q2zp4x\n"
)

func TestSecretsAsTheyArePasted(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ kind, before, secret, after string }{
		{"aws-access-token", "İs ", awsKey, ", which fails, valid?"},
		{"github-pat", "`", githubKey, "`"},
		{"hamlet-key", "Authorization: Bearer ", hamletKey, ""},
		{"hamlet-key", "https://hamlet.example/mcp?key=", hamletKey, "&x=1"},
		{"password-in-url", "postgres://app:", password, "@db:5432/shop"},
		{"password-in-url", "redis://:", "p@" + password, "@cache"},
		{"password", "Cannot connect with password ", password, "?"},
		{"password", "The password is **", password + "!", "**."},
		{"password", `{"db_password": "`, password, `",`},
		{"password", "PGPASSWORD=", password, " psql\r\n"},
		{"authorization-header", "> authorization: Basic ", "YWRtaW46" + "Wms4cVAydkx3OQ==", "\n"},
		{"generic-api-key", "client_secret: ", "9f8e7d6c" + "5b4a39281706f5e4d3c2b1a0", "."},
		{"private-key", "```\n", "-----BEGIN RSA " + "PRIVATE KEY-----\n" + strings.Repeat(
			keyBody, 20,
		) + "-----END RSA PRIVATE KEY-----", "\n```"},
		{"cut-private-key", "", "-----BEGIN RSA " + "PRIVATE KEY-----\n" + keyBody + strings.TrimSpace(keyBody), "\n…"},
		{"generic-api-key", "/v1?api_key=", "aB3dE5gH" + "7jK9mN1pQ2rS4t", "&page=2"},
		{"password", `PASSWORD="`, "$k9;vQ2(" + "123456Lp", `"`},
		{"password", "password: ", "CorrectHorse" + "BatteryStaple!", ""},
		{"password-in-url", "postgres://app:", "%40" + password, "@db"},
		{"mysql-password", "mysql -u root -p", password, " shop"},
		{"kubernetes-secret-yaml", "kind: Secret\nmetadata:\n  name: db\ndata:\n  ", "dsn: Wms4cVAy" + "dkx3OQ==", "\n"},
	} {
		padding := strings.Repeat("The key to access is this. ", 20) + "\n"
		text := padding + c.before + c.secret + c.after
		found := secrets.Find(text)
		require.Len(t, found, 1, c.before)
		assert.Equal(t, c.kind, found[0].Kind)
		assert.True(t, strings.HasPrefix(secrets.Mask(text), padding+c.before+secrets.Redacted), secrets.Mask(text)[len(padding):])
		assert.GreaterOrEqual(t, found[0].End, len(text)-len(c.after), c.before)
		assert.Empty(t, secrets.Find(secrets.Mask(text)), c.before)
	}
}

func TestWhatIsNoSecret(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"password=changeme", "password: ${DB_PASSWORD1}", "PASSWORD=<your-password-1>", "password = os.environ['DB_PASS2']",
		"password: Password123!", "password=abc123456", "postgres://user:password@localhost/db", "postgres://app:$PGPASSWORD@db",
		"https://example.com:8443/a@b", "Bearer YOUR_TOKEN_GOES_HERE_1234", "AKIA" + "IOSFODNN7EXAMPLE", "api_key: xxxxxxxxxxxxxxxxxxxxxxxx",
		"hmlt_live_…", "the password expires after 90 days", "password_encryption = scram-sha-256", "/etc/passwd /var/lib/db2/backup",
		"commit 9fceb02d0ae598e95dc970b74767f19372d61af8 fixes the key", "secretName: tls-cert-2024",
		"Change your password immediately!", "at UserPasswordTokenProvider.java:54",
	} {
		assert.Empty(t, secrets.Find(text), text)
	}
}
