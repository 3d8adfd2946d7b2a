package gateway

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

type trustedProxies []netip.Prefix

// clientAddress walks X-Forwarded-For backwards and returns the first hop that is not a trusted proxy. Earlier entries are ignored,
// because that client could have forged them.
func (t trustedProxies) clientAddress(r *http.Request) string {
	client, ok := parseHop(r.RemoteAddr)
	if !ok {
		return ""
	}
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		earlier, ok := parseHop(hop)
		if !ok || !t.contains(client) {
			break
		}
		client = earlier
	}
	return client.String()
}

func (t trustedProxies) contains(address netip.Addr) bool {
	return slices.ContainsFunc(t, func(proxies netip.Prefix) bool { return proxies.Contains(address) })
}

// parseHop takes an address with or without a port, since proxies write both.
func parseHop(hop string) (netip.Addr, bool) {
	hop = strings.TrimSpace(hop)
	address, err := netip.ParseAddr(hop)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(hop)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone(""), address.IsValid()
}
