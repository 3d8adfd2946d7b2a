package egress_test

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/egress"
)

// The addresses here are only ever classified. Nothing connects to them.
func TestOnlyPublicAddressesAreAllowed(t *testing.T) {
	t.Parallel()
	for text := range strings.FieldsSeq(`
		0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.127.255.255 127.0.0.1 127.255.0.9 169.254.169.254 172.16.0.1 172.31.255.255
		192.0.0.170 192.0.2.1 192.168.1.1 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255
		:: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::a9fe:a9fe 64:ff9b:1::1 100::1
		2001::1 2001:db8::1 2002:7f00:1:: fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1`) {
		assert.False(t, egress.Policy{}.Allows(netip.MustParseAddr(text)), text)
	}
	for text := range strings.FieldsSeq(`9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
		::ffff:11.0.0.1 64:ff9b::11.0.0.1 2600::1 2001:200::1`) {
		assert.True(t, egress.Policy{}.Allows(netip.MustParseAddr(text)), text)
	}
	assert.False(t, egress.Policy{}.Allows(netip.Addr{}))
}

func TestOperatorAllowsRanges(t *testing.T) {
	t.Parallel()
	policy := egress.Policy{netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("fd00:1::/32")}
	for text, want := range map[string]bool{
		"10.1.2.3":        true,
		"::ffff:10.1.2.3": true,
		"fd00:1::5":       true,
		"10.2.0.1":        false,
		"127.0.0.1":       false,
	} {
		assert.Equal(t, want, policy.Allows(netip.MustParseAddr(text)), text)
	}
}

func TestCheckURL(t *testing.T) {
	t.Parallel()
	for text, says := range map[string]string{
		"example.com/hook":              "http or https",
		"https://example.com:99999":     "port",
		"ftp://example.com":             "http or https",
		"https:///hook":                 "http or https",
		"https://exa mple.com":          "http or https",
		"https://user:pw@example.com":   "password",
		"http://10.0.0.1/hook":          "not public",
		"http://[::ffff:7f00:1]:8/hook": "not public",
	} {
		require.ErrorContains(t, egress.Policy{}.CheckURL(text), says, text)
	}
	assert.NoError(t, egress.Policy{}.CheckURL("HTTPS://example.com:8443/hook?token=1"))
}

func TestTheAddressThatIsDialledDecides(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	own := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer own.Close()
	get := func(policy egress.Policy, url string) error {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		require.NoError(t, err)
		response, err := policy.Client(1).Do(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}

	for _, host := range []string{"127.0.0.1", "localhost", "[::ffff:127.0.0.1]"} {
		require.ErrorIs(t, get(nil, strings.Replace(own.URL, "127.0.0.1", host, 1)), egress.ErrNotPublic, host)
	}
	assert.Zero(t, requests.Load())
	require.NoError(t, get(egress.Policy{netip.MustParsePrefix("127.0.0.1/32")}, own.URL))
	assert.EqualValues(t, 1, requests.Load())
}
