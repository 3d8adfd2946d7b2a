package delivery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNextWaitFollowsTheScheduleWithJitter(t *testing.T) {
	t.Parallel()
	schedule := []time.Duration{5 * time.Second, time.Hour}
	waits := map[time.Duration]bool{}
	for range 100 {
		wait, retry := nextWait(schedule, 2, time.Minute)
		require.True(t, retry)
		require.True(t, wait >= time.Hour && wait <= 66*time.Minute, wait)
		waits[wait] = true
	}
	assert.Greater(t, len(waits), 1)

	wait, _ := nextWait(schedule, 1, time.Minute)
	assert.GreaterOrEqual(t, wait, time.Minute)
	_, retry := nextWait(schedule, 3, time.Minute)
	assert.False(t, retry)
}

func TestParseRetryAfter(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, time.January, 31, 12, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "Sat, 31 Jan 2026 13:00:00 GMT": time.Hour, "99999999999999999999": 24 * time.Hour,
		"Sat, 31 Jan 2026 11:00:00 GMT": 0, "-5": 0, "soon": 0, "": 0,
	} {
		assert.Equal(t, want, parseRetryAfter(header, now), header)
	}
}
