package harness

import (
	"slices"
	"time"
)

// Percentile returns, in milliseconds, the duration that this percentage of the samples does not exceed.
func Percentile(samples []time.Duration, percent int) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return sorted[(len(sorted)*percent+99)/100-1].Seconds() * 1000
}
