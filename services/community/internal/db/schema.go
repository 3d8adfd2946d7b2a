// Package db is the community service's schema and its queries.
package db

import (
	"embed"

	"github.com/hamlet/hamlet/internal/platform/database"
)

//go:embed migrations
var migrations embed.FS

// Schema is where the community service keeps its data.
var Schema = database.Schema{
	Name: "community", Migrations: migrations,
	// Otherwise a plan cached while a table was small would scan the whole table for every row that an import adds.
	Settings: map[string]string{"enable_seqscan": "off"},
}

// These limits apply to every write, imports included.
const (
	MaxReplies    = 10_000 // in a topic
	MaxCategories = 200    // in a community
)

// IsDone reports whether every service has made both passes.
func (r Redaction) IsDone() bool { return r.Pass > 1 && r.PassEndedAt != nil }
