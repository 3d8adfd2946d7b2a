// Package db is the search service's schema, and the queries that sqlc generates from it.
package db

import (
	"embed"

	"github.com/hamlet/hamlet/internal/database"
)

//go:embed migrations
var migrations embed.FS

// NetworkIndexID is the index under which the sums and terms of the copies are kept.
const NetworkIndexID = -1

// Schema is where the indexes live.
var Schema = database.Schema{
	Name:       "search",
	Migrations: migrations,
	Settings: map[string]string{
		// The planner cannot tell how many rows a lexeme has, nor that an import has just filled a table.
		"enable_seqscan":                  "off",
		"plan_cache_mode":                 "force_custom_plan",
		"max_parallel_workers_per_gather": "0",
		// A bitmap that outgrows this forgets rows, and must check every row of their pages again.
		"work_mem": "32MB",
		// A crash loses a batch together with its checkpoint, and it is pulled again.
		"synchronous_commit": "off",
	},
}
