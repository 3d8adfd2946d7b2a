package egress

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

// ErrNotPublic omits the address, which would let a user map the operator's network.
var ErrNotPublic = errors.New("leads to an address that is not public")

// Client returns an HTTP client that enforces the policy. It follows no redirects, and uses no proxy, which would bypass the check.
func (p Policy) Client(connectionsPerHost int) *http.Client {
	dialer := &net.Dialer{
		// Control runs after name resolution, so DNS rebinding cannot bypass it.
		Control: func(_, address string, _ syscall.RawConn) error {
			if dialled, err := netip.ParseAddrPort(address); err != nil || !p.Allows(dialled.Addr()) {
				return ErrNotPublic
			}
			return nil
		},
		// A dial outlives the request that started it.
		Timeout: 15 * time.Second,
	}
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:            dialer.DialContext,
			TLSHandshakeTimeout:    dialer.Timeout,
			MaxIdleConns:           256,
			MaxIdleConnsPerHost:    connectionsPerHost,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: 32 << 10,
			DisableCompression:     true,
		},
	}
}
