package egress

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

// ErrNotPublic does not say which address, since that would map the operator's network.
var ErrNotPublic = errors.New("leads to an address that is not public; the operator can allow it with HAMLET_WEBHOOK_ALLOW_CIDRS")

// Client follows no redirect, and uses no proxy, which would do the dialling unchecked.
func (p Policy) Client(connectionsPerHost int) *http.Client {
	dialer := &net.Dialer{
		// It runs after the name is resolved, so no answer of DNS can get around it.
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
