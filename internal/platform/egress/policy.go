// Package egress keeps a URL that a user gives, such as a webhook's, from reaching the operator's network.
package egress

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strconv"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// Policy is the non-public ranges that the operator allows.
type Policy []netip.Prefix

// The special-purpose ranges of IANA's registries that lie among the public addresses.
var reserved = prefixes(
	"0.0.0.0/8",        // this network
	"10.0.0.0/8",       // private
	"100.64.0.0/10",    // carrier-grade NAT
	"127.0.0.0/8",      // loopback
	"168.63.129.16/32", // not IANA's: Azure serves each machine's own agent here
	"169.254.0.0/16",   // link-local, where clouds keep their credentials
	"172.16.0.0/12",    // private
	"192.0.0.0/24",     // protocol assignments
	"192.0.2.0/24",     // documentation
	"192.88.99.0/24",   // 6to4 relays
	"192.168.0.0/16",   // private
	"198.18.0.0/15",    // benchmarking
	"198.51.100.0/24",  // documentation
	"203.0.113.0/24",   // documentation
	"224.0.0.0/3",      // multicast, reserved and broadcast
	"2001::/23",        // protocol assignments, Teredo among them
	"2001:db8::/32",    // documentation
	"2002::/16",        // 6to4, which can wrap any IPv4 address
	"3fff::/20",        // documentation
)

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

// Allows reports whether Hamlet may connect to the address. IPv4-mapped and NAT64 addresses are checked as IPv4.
func (p Policy) Allows(address netip.Addr) bool {
	address = address.WithZone("").Unmap()
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	contains := func(prefix netip.Prefix) bool { return prefix.Contains(address) }
	public := (address.Is4() || globalIPv6.Contains(address)) && !slices.ContainsFunc(reserved, contains)
	return public || slices.ContainsFunc(p, contains)
}

// WebhookNotPublic explains [ErrNotPublic] for a webhook.
var WebhookNotPublic = ErrNotPublic.Error() + "; the operator can allow it with HAMLET_WEBHOOK_ALLOW_CIDRS"

// CheckURL validates a webhook's URL without resolving it. The resolved address is checked at each connection.
func (p Policy) CheckURL(text string) error {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return apierr.Invalid("url", "must be an http or https URL, such as https://example.com/hooks/hamlet")
	case u.User != nil:
		return apierr.Invalid("url", "must not hold a user name or password; verify the signature instead")
	}
	if port, err := strconv.ParseUint(cmp.Or(u.Port(), "443"), 10, 16); err != nil || port == 0 {
		return apierr.Invalid("url", "must have a port from 1 to 65535")
	}
	if address, err := netip.ParseAddr(u.Hostname()); err == nil && !p.Allows(address) {
		return apierr.Invalid("url", "%s", WebhookNotPublic)
	}
	return nil
}

func prefixes(texts ...string) []netip.Prefix {
	parsed := make([]netip.Prefix, len(texts))
	for i, text := range texts {
		parsed[i] = netip.MustParsePrefix(text)
	}
	return parsed
}
