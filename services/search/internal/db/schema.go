// Package db is the search service's schema, and the queries that sqlc generates from it.
package db

import (
	"context"
	"embed"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hamlet/hamlet/internal/platform/database"
)

//go:embed migrations
var migrations embed.FS

// NetworkIndexID is the index that has a copy of each document on the network.
const NetworkIndexID = -1

// The states of an index. Searches use the live one.
const (
	Live     = "live"
	Building = "building"
	Retired  = "retired"
)

// Format is the version of this release's index format. Raising it rebuilds every index.
// An index in an earlier format must stay searchable until then.
const Format = 2

// Schema is where the indexes live.
var Schema = database.Schema{
	Name:       "search",
	Migrations: migrations,
	Settings: map[string]string{
		// Every query looks rows up by key. Its plan must not become a table scan just because the table is still small.
		"enable_seqscan":                  "off",
		"plan_cache_mode":                 "force_generic_plan",
		"max_parallel_workers_per_gather": "0",
		// A crash loses a batch together with its checkpoint, and it is pulled again.
		"synchronous_commit": "off",
		// The trigger lower_format reads it.
		"hamlet.index_format": strconv.Itoa(Format),
	},
}

// Durably runs a transaction whose commit waits for the disk, for a change that would not be pulled again.
func Durably(ctx context.Context, pool *pgxpool.Pool, change func(*Queries) error) error {
	options := pgx.TxOptions{BeginQuery: "BEGIN; SET LOCAL synchronous_commit = on"}
	return pgx.BeginTxFunc(ctx, pool, options, func(tx pgx.Tx) error { return change(New(tx)) })
}

// WholeVersion is the last content version that is completely indexed.
func (i Index) WholeVersion() int64 {
	if partway := i.DocumentID != ""; partway {
		return i.Version - 1
	}
	return i.Version
}
