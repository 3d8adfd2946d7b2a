package delivery

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	longestRetryAfter = 24 * time.Hour
	failingAtMost     = 5 * 24 * time.Hour
)

// nextWait says how long to wait after that many failures, if the schedule allows another
// attempt. Up to a tenth is added, so that what failed together does not come back together.
func nextWait(schedule []time.Duration, failures int, retryAfter time.Duration) (wait time.Duration, retry bool) {
	if failures > len(schedule) {
		return 0, false
	}
	wait = max(schedule[failures-1], retryAfter)
	return wait + rand.N(wait/10+1), true
}

// parseRetryAfter reads seconds or an HTTP date. Anything else asks for no wait.
func parseRetryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, longestRetryAfter)
	}
	if moment, err := http.ParseTime(header); err == nil {
		return min(max(0, moment.Sub(now)), longestRetryAfter)
	}
	return 0
}

// reasonToDisable is empty unless this failed attempt is the one after which an endpoint gets no more.
func reasonToDisable(a attempt, failingSince time.Time) string {
	switch {
	case a.status == http.StatusGone:
		return "The receiver answered 410 Gone."
	case a.started.Sub(failingSince) >= failingAtMost:
		return "Every attempt has failed for five days."
	default:
		return ""
	}
}
