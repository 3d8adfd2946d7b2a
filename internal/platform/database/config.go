package database

import (
	"fmt"
	"strings"
)

// Config says how to reach Postgres.
type Config struct {
	URL      string `env:"HAMLET_DATABASE_URL,notEmpty" format:"postgres" doc:"Postgres. Each service has its own schema, and may have its own database."`
	PoolSize int    `env:"HAMLET_DATABASE_POOL_SIZE" envDefault:"12" format:"count" doc:"The maximum connections in a pool; community has two pools. At least 6 for community and search, and 2 for the others. pool_max_conns in the URL overrides it."`
}

// CheckPoolSize returns a problem for settings.Validator if the pool is smaller than its service needs.
func (c Config) CheckPoolSize(minimum int) []string {
	if c.PoolSize >= minimum {
		return nil
	}
	return []string{fmt.Sprintf("HAMLET_DATABASE_POOL_SIZE must be at least %d, or slow work could take every connection", minimum)}
}

// PoolURL is the URL with the pool's size, unless it has a size already.
func (c Config) PoolURL() string {
	separator := "?"
	switch {
	case strings.Contains(c.URL, "pool_max_conns"):
		return c.URL
	case !strings.HasPrefix(c.URL, "postgres://") && !strings.HasPrefix(c.URL, "postgresql://"):
		separator = " " // The keyword=value form.
	case strings.Contains(strings.TrimSuffix(c.URL, "?"), "?"):
		separator = "&"
	}
	return fmt.Sprintf("%s%spool_max_conns=%d", strings.TrimSuffix(c.URL, separator), separator, c.PoolSize)
}
