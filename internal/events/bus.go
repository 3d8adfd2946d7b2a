// Package events moves events between services: from an outbox in Postgres,
// through NATS JetStream, to consumers.
//
// Postgres is the truth. NATS may repeat, reorder or lose events, so the relay
// sends again whatever may have been lost, and every consumer is idempotent.
package events

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Retention is how long outboxes and the stream keep an event. It can come
// again for up to twice this, and consumers must remember it for longer.
const Retention = 3 * 24 * time.Hour

const (
	streamName  = "HAMLET"
	subjectRoot = "hamlet.events"
	// epochKey names the stream's metadata that tells it from an earlier stream of the same name.
	epochKey = "hamlet.epoch"

	natsTimeout = 5 * time.Second
	retryWait   = 500 * time.Millisecond
)

// Bus is a connection to NATS. It outlives any outage, and needs no server to start.
type Bus struct {
	log         *slog.Logger
	conn        *nats.Conn
	js          jetstream.JetStream
	connections atomic.Int64
}

// Connect returns a bus that keeps connecting to url until it is closed.
func Connect(log *slog.Logger, url string) (*Bus, error) {
	bus := &Bus{log: log}
	conn, err := nats.Connect(url,
		nats.Name("hamlet"),
		nats.RetryOnFailedConnect(true),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(retryWait),
		nats.ReconnectBufSize(-1), // The outbox is the buffer.
		nats.ReconnectHandler(func(*nats.Conn) { bus.connections.Add(1) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS", "error", err) }),
	)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	bus.conn = conn
	if bus.js, err = jetstream.New(conn, jetstream.WithDefaultTimeout(natsTimeout), jetstream.WithPublishAsyncTimeout(natsTimeout)); err != nil {
		conn.Close()
		return nil, err
	}
	return bus, nil
}

// Close ends the connection.
func (b *Bus) Close() { b.conn.Close() }

// stream returns the stream, which it creates if NATS has none.
func (b *Bus) stream(ctx context.Context) (jetstream.Stream, error) {
	if !b.conn.IsConnected() {
		return nil, errors.New("NATS is not connected")
	}
	stream, err := b.js.Stream(ctx, streamName)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	}
	stream, err = b.js.CreateStream(ctx, jetstream.StreamConfig{
		Name:     streamName,
		Subjects: []string{subjectRoot + ".>"},
		MaxAge:   Retention,
		Metadata: map[string]string{epochKey: uuid.NewString()},
	})
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return b.js.Stream(ctx, streamName)
	}
	return stream, err
}

// subject puts the community first, so that all of one's events can be purged.
func subject(communityID, eventType string) string {
	return subjectRoot + "." + communityID + "." + eventType
}

// keepRunning runs work until ctx ends, starting it again whenever it fails.
func (b *Bus) keepRunning(ctx context.Context, name string, work func(context.Context) error) {
	var lastLogged time.Time
	for {
		err := work(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil && time.Since(lastLogged) > 30*time.Second {
			b.log.WarnContext(ctx, name+" is waiting", "error", err)
			lastLogged = time.Now()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryWait):
		}
	}
}
