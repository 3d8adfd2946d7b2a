package jsonwire_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/jsonwire"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestEncodeIsCompactAndComplete(t *testing.T) {
	t.Parallel()
	encoded, err := jsonwire.Encode(&communityv1.Key{Name: "a < b && 한글"})
	require.NoError(t, err)
	const want = `{"id":"","name":"a < b && 한글","prefix":"","scopes":[],` +
		`"created_at":null,"expires_at":null,"last_used_at":null,"version":"","oauth":false}`
	assert.Equal(t, want, string(encoded)) //nolint:testifylint // The very bytes are the point.
}
