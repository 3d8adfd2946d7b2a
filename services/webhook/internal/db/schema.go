// Package db is the webhook service's schema and its queries.
package db

import (
	"embed"

	"github.com/hamlet/hamlet/internal/platform/database"
)

//go:embed migrations
var migrations embed.FS

// Schema is where the webhook service keeps its data.
var Schema = database.Schema{Name: "webhook", Migrations: migrations}
