// Package db is the search service's schema, and the queries that sqlc generates from it.
package db

import (
	"embed"
	"strconv"

	"github.com/hamlet/hamlet/internal/platform/database"
)

//go:embed migrations
var migrations embed.FS

// NetworkIndexID is the index that has a copy of each document on the network.
const NetworkIndexID = -1

// The states of an index. The live one answers.
const (
	Live     = "live"
	Building = "building"
	Retired  = "retired"
)

// Format is the version of how this release indexes text. Raising it has every index rebuilt,
// and until then an index of an earlier format must still answer.
const Format = 2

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
		// The trigger lower_format reads it.
		"hamlet.index_format": strconv.Itoa(Format),
	},
}

// WholeVersion is the last version of which the index has every document.
func (i Index) WholeVersion() int64 {
	if partway := i.DocumentID != ""; partway {
		return i.Version - 1
	}
	return i.Version
}
