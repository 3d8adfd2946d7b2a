package delivery

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	maxRetryAfter      = 24 * time.Hour
	maxOverloadWait    = 5 * time.Second
	maxFailingDuration = 5 * 24 * time.Hour
)

// nextWait returns the wait after that many failures, if the schedule allows another attempt. It adds up to 10% of jitter, so that
// deliveries that failed together are not retried together.
func nextWait(schedule []time.Duration, failures int, retryAfter time.Duration) (wait time.Duration, retry bool) {
	if failures > len(schedule) {
		return 0, false
	}
	wait = max(schedule[failures-1], retryAfter)
	return wait + rand.N(wait/10+1), true
}

// parseRetryAfter accepts seconds or an HTTP date, and returns 0 for anything else.
func parseRetryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if moment, err := http.ParseTime(header); err == nil {
		return min(max(0, moment.Sub(now)), maxRetryAfter)
	}
	return 0
}

// reasonToDisable returns why this failed attempt should disable its endpoint, or "" if it should not.
func reasonToDisable(a attempt, failingSince time.Time) string {
	switch {
	case a.status == http.StatusGone:
		return "The receiver answered 410 Gone."
	case a.started.Sub(failingSince) >= maxFailingDuration:
		return "Every attempt has failed for five days."
	default:
		return ""
	}
}
