package events

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// oldestAge reads the time from the event's id. Events that NATS had and may have lost do not count.
func (o *Outbox) oldestAge(ctx context.Context) (seconds float64, err error) {
	var id uuid.UUID
	err = o.pool.QueryRow(ctx, `
		WITH waiting AS MATERIALIZED (SELECT id FROM outbox WHERE due_at IS NOT NULL AND published_at IS NULL)
		SELECT id FROM waiting ORDER BY id LIMIT 1`).Scan(&id)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, nil
	}
	return time.Since(time.Unix(id.Time().UnixTime())).Seconds(), err
}
