// Package events moves events between services: from an outbox in Postgres,
// through NATS JetStream, to consumers.
//
// Postgres is the source of truth. NATS may repeat, reorder or lose events, so an outbox keeps each one, and sends
// it again, until all its consumers have acknowledged it. Every consumer is idempotent.
package events

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

const (
	streamName  = "HAMLET"
	subjectRoot = "hamlet.events"
	// eventSubjects leaves out acknowledgements, which need no storing.
	eventSubjects = subjectRoot + ".*.>"
	// StreamMaxAge is short, since backlogs wait in Postgres. Text erased there is then soon gone from NATS too.
	StreamMaxAge = 15 * time.Second

	natsTimeout = 5 * time.Second
	retryWait   = 500 * time.Millisecond
)

// Config says how to reach NATS.
type Config struct {
	URL       string `env:"HAMLET_NATS_URL,notEmpty" format:"nats" doc:"NATS with JetStream: one URL or a list. It may hold a password or a token, and tls:// turns TLS on."`
	CAFile    string `env:"HAMLET_NATS_CA_FILE" format:"file" doc:"The authority that signs NATS's certificate"`
	CertFile  string `env:"HAMLET_NATS_CERT_FILE" format:"file" needs:"HAMLET_NATS_KEY_FILE" doc:"A client certificate for NATS"`
	KeyFile   string `env:"HAMLET_NATS_KEY_FILE" format:"file" needs:"HAMLET_NATS_CERT_FILE" doc:"The key of the client certificate for NATS"`
	CredsFile string `env:"HAMLET_NATS_CREDS_FILE" format:"file" doc:"A .creds file for NATS"`
	Replicas  int    `env:"HAMLET_NATS_REPLICAS" oneof:"1,2,3,4,5" doc:"How many servers keep the stream. A service that starts resizes it. If unset, a new stream has one, and an old one is left alone."`
}

func (c Config) credentials() (options []nats.Option) {
	if c.CAFile != "" {
		options = append(options, nats.RootCAs(c.CAFile))
	}
	if c.CertFile != "" {
		options = append(options, nats.ClientCert(c.CertFile, c.KeyFile))
	}
	if c.CredsFile != "" {
		options = append(options, nats.UserCredentials(c.CredsFile))
	}
	return options
}

// Bus is a connection to NATS. It reconnects after any outage, and can start while NATS is down.
type Bus struct {
	telemetry.Telemetry
	conn *nats.Conn
	js   jetstream.JetStream
	// installation separates the events of installations that share a NATS account.
	installation string
	handled      *prometheus.CounterVec

	replicas int
	// resized limits each process to one resize, so that old and new pods do not undo each other's during an upgrade.
	resized atomic.Bool
}

// Connect returns a bus that keeps reconnecting until it is closed. Buses with the same service token share events.
func Connect(t telemetry.Telemetry, config Config, serviceToken string) (*Bus, error) {
	tokenHash := sha256.Sum256([]byte(serviceToken))
	bus := &Bus{
		Telemetry:    t,
		replicas:     config.Replicas,
		installation: hex.EncodeToString(tokenHash[:4]),
		handled: t.Counter("hamlet_events_handled_total",
			"Events that a consumer has handled, retried or set aside.", "consumer", "outcome"),
	}
	conn, err := nats.Connect(config.URL, append(config.credentials(),
		nats.Name("hamlet"),
		nats.RetryOnFailedConnect(true),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(retryWait),
		nats.PingInterval(10*time.Second), // The default takes six minutes to notice a server that has vanished.
		nats.ReconnectBufSize(-1),         // The outbox is the buffer.
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { t.Log.Warn("NATS", "error", err) }),
	)...)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	bus.conn = conn
	bus.js, err = jetstream.New(conn, jetstream.WithDefaultTimeout(natsTimeout), jetstream.WithPublishAsyncTimeout(natsTimeout))
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("open JetStream: %w", err)
	}
	t.BoolGauge("hamlet_nats_connected", "1 while NATS is connected.", func(context.Context) bool { return conn.IsConnected() })
	return bus, nil
}

// Close ends the connection.
func (b *Bus) Close() { b.conn.Close() }

// stream returns the stream, which it creates if NATS has none.
func (b *Bus) stream(ctx context.Context) (jetstream.Stream, error) {
	if !b.conn.IsConnected() {
		return nil, errors.Join(errors.New("NATS is not connected"), b.conn.LastError())
	}
	stream, err := b.js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = b.js.CreateStream(ctx, withSettings(jetstream.StreamConfig{Name: streamName, Replicas: b.replicas}))
		if err != nil {
			return nil, fmt.Errorf("create the stream: %w", err)
		}
		return stream, nil
	}
	if err != nil {
		return nil, fmt.Errorf("look up the stream: %w", err)
	}
	config := stream.CachedInfo().Config
	if config.MaxAge != StreamMaxAge {
		config = withSettings(config)
		if stream, err = b.js.UpdateStream(ctx, config); err != nil {
			return nil, fmt.Errorf("configure the stream: %w", err)
		}
	}
	b.resize(ctx, config)
	return stream, nil
}

// withSettings sets what Hamlet depends on, and leaves the rest as the operator has it.
func withSettings(config jetstream.StreamConfig) jetstream.StreamConfig {
	config.Subjects = []string{eventSubjects}
	config.MaxAge = StreamMaxAge
	config.Duplicates = 0 // It may not exceed MaxAge, and no message has an id.
	return config
}

// resize sets the stream's number of replicas. A failure is only logged, so that events keep flowing.
func (b *Bus) resize(ctx context.Context, config jetstream.StreamConfig) {
	if b.replicas == 0 || b.resized.Swap(true) || config.Replicas == b.replicas {
		return
	}
	config.Replicas = b.replicas
	if _, err := b.js.UpdateStream(ctx, config); err != nil {
		b.Log.ErrorContext(ctx, "resizing the stream failed", "wanted", b.replicas, "error", err)
	}
}

// subject returns an event's NATS subject. The arguments may be wildcards. An event type is two tokens, such as "*.*".
func (b *Bus) subject(communityID, eventType string) string {
	return strings.Join([]string{subjectRoot, communityID, eventType, b.installation}, ".")
}

func (b *Bus) ackSubject() string { return subjectRoot + ".acks-" + b.installation }

// runWithRestarts runs work until ctx ends, starting it again whenever it fails.
func (b *Bus) runWithRestarts(ctx context.Context, name string, work func(context.Context) error) {
	var lastLogged time.Time
	for {
		err := work(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil && time.Since(lastLogged) > 30*time.Second {
			b.Log.WarnContext(ctx, name+" is waiting", "error", err)
			lastLogged = time.Now()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryWait):
		}
	}
}
