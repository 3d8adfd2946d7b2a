// Package db is the search service's schema, and the queries that sqlc generates from it.
package db

import (
	"embed"

	"github.com/hamlet/hamlet/internal/database"
)

//go:embed migrations
var migrations embed.FS

// NetworkIndexID is the index that has a copy of each document on the network.
const NetworkIndexID = -1

// Live is the state of the index that answers.
const Live = "live"

// Schema is where the indexes live.
var Schema = database.Schema{
	Name:       "search",
	Migrations: migrations,
	Settings: map[string]string{
		// Every query looks rows up by key, and its plan must not depend on a table that an import has yet to fill.
		"enable_seqscan":                  "off",
		"plan_cache_mode":                 "force_generic_plan",
		"max_parallel_workers_per_gather": "0",
		// A crash loses a batch together with its checkpoint, and it is pulled again.
		"synchronous_commit": "off",
	},
}

// WholeVersion is the last version of which the index has every document.
func (i Index) WholeVersion() int64 {
	if partway := i.DocumentID != ""; partway {
		return i.Version - 1
	}
	return i.Version
}
