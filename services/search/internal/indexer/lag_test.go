package indexer

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestLagFollowsTheOldestChangeThatWaits(t *testing.T) {
	t.Parallel()
	second := func(n int64) time.Time { return time.Unix(n, 0) }
	var l lag
	l.recordSweep(second(0), map[string]progress{"busy": {content: 5, indexed: 4}, "stuck": {content: 2, indexed: 1}})
	l.recordSweep(second(3), map[string]progress{"busy": {content: 9, indexed: 8}, "stuck": {content: 3, indexed: 1}})
	assert.Equal(t, 4*time.Second, l.at(second(4)))

	l.recordSweep(second(6), map[string]progress{"busy": {content: 12, indexed: 11}})
	assert.Equal(t, time.Second, l.at(second(7)), "a community that is always a little behind does not lag")
	l.recordSweep(second(9), nil)
	assert.Zero(t, l.at(second(10)))

	l.recordFailure(second(12))
	l.recordFailure(second(15))
	assert.Equal(t, 8*time.Second, l.at(second(20)))
}
