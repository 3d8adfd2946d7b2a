// Package db is the approvals service's schema and its queries.
package db

import (
	"embed"

	"github.com/hamlet/hamlet/internal/platform/database"
)

//go:embed migrations
var migrations embed.FS

// Schema is where the approvals service keeps its data.
var Schema = database.Schema{Name: "approvals", Migrations: migrations}
