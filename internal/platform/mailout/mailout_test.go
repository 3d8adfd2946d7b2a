package mailout

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/wneessen/go-mail"
)

func TestOnlyLoopbackMayGoUnencrypted(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"smtp://mail.example.com":           "mail.example.com:587 TLSMandatory",
		"smtp://localhost.example.com:25":   "localhost.example.com:25 TLSMandatory",
		"smtp://user:secret@192.0.2.1:2525": "192.0.2.1:2525 TLSMandatory",
		"smtp://user:secret@localhost:1025": "localhost:1025 TLSOpportunistic",
	} {
		server, err := url.Parse(address)
		require.NoError(t, err)
		client, err := mail.NewClient(server.Hostname(), options(t.Context(), server)...)
		require.NoError(t, err)
		assert.Equal(t, want, client.ServerAddr()+" "+client.TLSPolicy())
	}
}
