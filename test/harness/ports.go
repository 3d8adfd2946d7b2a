package harness

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/ports"
)

// FreeAddress returns an address on loopback that no other test gets.
func FreeAddress(tb testing.TB) string {
	tb.Helper()
	address, err := ports.Reserve(tb.Context())
	require.NoError(tb, err)
	return address.String()
}
