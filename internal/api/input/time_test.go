package input_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/input"
)

func TestOptionalTime(t *testing.T) {
	t.Parallel()
	midnight := time.Date(2026, time.January, 31, 0, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2026-01-31", "20260131", "2026-01-31T00:00", "2026-01-31 00:00:00", "2026-01-31t00:00:00.000z",
		"2026-01-31T01:00:00+01:00", "2026-01-31T01:00+0100", "2026-01-30T19:00:00-05", "20260131T000000Z",
		"2026-01-31T01:00:00 01:00", "2026-01-31 01:00:00 +0100", "2026-01-30 19:00:00 -0500",
	} {
		since, err := input.OptionalTime("since", text)
		require.NoError(t, err, text)
		assert.Equal(t, midnight, since.UTC(), text)
	}
	for _, text := range []string{"31/01/2026", "2026-02-30", "yesterday", "1769817600"} {
		_, err := input.OptionalTime("since", text)
		assert.ErrorContains(t, err, "ISO 8601", text)
	}
}
