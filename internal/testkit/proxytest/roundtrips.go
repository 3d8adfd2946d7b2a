package proxytest

import (
	"bytes"
	"sync"
	"testing"
)

// CountRoundTrips proxies a Postgres URL. Whenever one of the community service's transactions ends that sent the marker,
// the channel gets its number of round trips.
func CountRoundTrips(tb testing.TB, databaseURL, marker string) (proxiedURL string, counts <-chan int) {
	tb.Helper()
	const readyForQuery = "Z\x00\x00\x00\x05" // Its last byte is T within a transaction, and I outside one.
	counted := make(chan int, 1000)
	return Start(tb, databaseURL, func() Observer {
		var mutex sync.Mutex
		var roundTrips int
		var isCommunitys, marked bool
		return func(fromServer bool, data []byte) {
			mutex.Lock()
			defer mutex.Unlock()
			switch {
			case !fromServer:
				isCommunitys = isCommunitys || bytes.Contains(data, []byte("hamlet-community"))
				marked = marked || bytes.Contains(data, []byte(marker))
			case bytes.HasSuffix(data, []byte(readyForQuery+"T")):
				roundTrips++
			case bytes.HasSuffix(data, []byte(readyForQuery+"I")):
				if isCommunitys && marked && roundTrips > 0 {
					counted <- roundTrips + 1
				}
				roundTrips, marked = 0, false
			}
		}
	}).URL, counted
}
