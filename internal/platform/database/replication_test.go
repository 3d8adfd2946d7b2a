package database_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestEveryTableCanBeReplicatedLogically(t *testing.T) {
	t.Parallel()
	var lacking []string
	require.NoError(t, stacktest.Start(t).DB.QueryRow(t.Context(), `SELECT ARRAY(
		SELECT c.oid::regclass::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname IN ('community', 'search', 'approvals', 'webhook') AND c.relkind = 'r' AND c.relreplident = 'd'
		  AND NOT EXISTS (SELECT FROM pg_index i WHERE i.indrelid = c.oid AND i.indisprimary))`).Scan(&lacking))
	assert.Empty(t, lacking, "they need a primary key or a replica identity")
}
