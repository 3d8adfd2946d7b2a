package proxytest

import (
	"bytes"
	"sync"
	"testing"
)

// CountRoundTrips proxies a Postgres URL. Whenever a transaction that sent the marker ends, the channel gets its number of round trips.
func CountRoundTrips(tb testing.TB, databaseURL, marker string) (proxiedURL string, counts <-chan int) {
	tb.Helper()
	const readyForQuery = "Z\x00\x00\x00\x05" // Its last byte is T within a transaction, and I outside one.
	counted := make(chan int, 1000)
	return Start(tb, databaseURL, func() Observer {
		var mutex sync.Mutex
		var roundTrips int
		var marked bool
		return func(fromServer bool, data []byte) {
			mutex.Lock()
			defer mutex.Unlock()
			switch {
			case !fromServer:
				marked = marked || bytes.Contains(data, []byte(marker))
			case bytes.HasSuffix(data, []byte(readyForQuery+"T")):
				roundTrips++
			case bytes.HasSuffix(data, []byte(readyForQuery+"I")):
				if marked && roundTrips > 0 {
					counted <- roundTrips + 1
				}
				roundTrips, marked = 0, false
			}
		}
	}).URL, counted
}
