package gateway

import (
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClientAddress(t *testing.T) {
	t.Parallel()
	proxies := trustedProxies{netip.MustParsePrefix("192.0.2.0/24")}
	for name, c := range map[string]struct {
		peer      string
		forwarded []string
		want      string
	}{
		"direct":                       {"203.0.113.9:1", nil, "203.0.113.9"},
		"a client's own claim":         {"203.0.113.9:1", []string{"198.51.100.1"}, "203.0.113.9"},
		"one proxy":                    {"192.0.2.1:1", []string{"203.0.113.9"}, "203.0.113.9"},
		"a claim before the proxy's":   {"192.0.2.1:1", []string{"198.51.100.1, 203.0.113.9"}, "203.0.113.9"},
		"two proxies, two headers":     {"192.0.2.1:1", []string{"203.0.113.9", "192.0.2.2"}, "203.0.113.9"},
		"a proxy that says nothing":    {"192.0.2.1:1", nil, "192.0.2.1"},
		"a hop that is no address":     {"192.0.2.1:1", []string{"198.51.100.1, unknown"}, "192.0.2.1"},
		"a hop with a port":            {"192.0.2.1:1", []string{"[2001:db8::1]:4711"}, "2001:db8::1"},
		"a proxy on a dual-stack port": {"[::ffff:192.0.2.1]:1", []string{"203.0.113.9"}, "203.0.113.9"},
	} {
		request := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": c.forwarded}}
		assert.Equal(t, c.want, proxies.clientAddress(request), name)
	}
}
