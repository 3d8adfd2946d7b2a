package vectors

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/pgtest"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/embedding"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var migrated = pgtest.Template("search", db.Schema.Migrate)

func TestAModelIsKnownByItsNameAndItsVectors(t *testing.T) {
	pool, err := db.Schema.Open(t.Context(), slog.New(slog.DiscardHandler), migrated(t))
	require.NoError(t, err)
	defer pool.Close()
	identify := func(name string, probed ...float32) string {
		id, err := (&Index{pool: pool, config: embedding.Config{Model: name}}).identify(t.Context(), probed)
		require.NoError(t, err)
		return id
	}
	first := identify("small", 1, 0)
	assert.NotEqual(t, first, identify("small", 0.6, 0.8), "other weights")
	assert.NotEqual(t, first, identify("small", 1, 0, 0), "other dimensions")
	assert.NotEqual(t, first, identify("large", 1, 0), "another name")
	assert.Equal(t, first, identify("small", 0.9998, 0.02), "another processor")
}
