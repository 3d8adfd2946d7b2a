package mcpbridge

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/auth/origin"
)

func TestHosts(t *testing.T) {
	t.Parallel()
	hosts, err := newHosts("https://Forum.example.com/", Config{})
	require.NoError(t, err)
	for host, want := range map[string]struct {
		ours      bool
		community string
	}{
		"forum.example.com":             {ours: true},
		"forum.example.com.:443":        {ours: true},
		"localhost:3000":                {ours: true},
		"192.0.2.1":                     {ours: true},
		"[::1]:3000":                    {ours: true},
		"AI.Forum.Example.com:8443":     {ours: true, community: "ai"},
		"ai.localhost:3000":             {ours: true, community: "ai"},
		"example.com":                   {},
		"a.b.forum.example.com":         {},
		"notforum.example.com":          {},
		"forum.example.com.example.org": {},
		"":                              {},
	} {
		request := &http.Request{Host: host}
		assert.Equal(t, want.ours, hosts.isAllowed(request), host)
		slug, ok := hosts.community(request)
		if assert.Equal(t, want.community != "", ok, host) && ok {
			assert.Equal(t, want.community, slug, host)
		}
	}
}

func TestForwardedAddressCountsOnlyWithTheServiceToken(t *testing.T) {
	t.Parallel()
	for token, want := range map[string]string{"right": "203.0.113.9", "wrong": "192.0.2.1", "": "192.0.2.1"} {
		request := &http.Request{RemoteAddr: "192.0.2.1:4711", Header: http.Header{}}
		request.Header.Set(origin.ServiceTokenHeader, token)
		request.Header.Set(origin.ClientAddressHeader, "203.0.113.9")
		assert.Equal(t, want, clientAddress([]string{"right", ""})(request), token)
	}
}
