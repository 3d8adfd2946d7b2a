package events

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// oldestAge reads the time from the event's id.
func (o *Outbox) oldestAge(ctx context.Context) (seconds float64, err error) {
	var id uuid.UUID
	err = o.pool.QueryRow(ctx, "SELECT id FROM outbox ORDER BY id LIMIT 1").Scan(&id)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, nil
	}
	return time.Since(time.Unix(id.Time().UnixTime())).Seconds(), err
}
