package database_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/database"
)

func TestPoolSizeFitsAnyConnectionString(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]int32{
		"postgres://db/hamlet":                    7,
		"postgres://db/hamlet?":                   7,
		"postgresql://db/hamlet?sslmode=disable":  7,
		"postgresql://db/hamlet?sslmode=disable&": 7,
		"host=db password='why?' dbname=hamlet":   7,
		"postgres://db/hamlet?pool_max_conns=30":  30,
	} {
		config, err := pgxpool.ParseConfig(database.Config{URL: url, PoolSize: 7}.PoolURL())
		require.NoError(t, err, url)
		assert.Equal(t, want, config.MaxConns, url)
		assert.Equal(t, "hamlet", config.ConnConfig.Database, url)
	}
}
