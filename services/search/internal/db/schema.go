// Package db is the search service's schema, and the queries that sqlc generates from it.
package db

import (
	"embed"

	"github.com/hamlet/hamlet/internal/database"
)

//go:embed migrations
var migrations embed.FS

// Schema is where the index lives.
var Schema = database.Schema{Name: "search", Migrations: migrations}
