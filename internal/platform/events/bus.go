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

	"github.com/hamlet/hamlet/internal/platform/periodic"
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
	// Each turn of a worker begins by declaring what it needs, in case NATS has lost it.
	turnLength = 10 * time.Second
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
	databaseIsUp func() bool

	replicas int
	// resized limits each process to one resize, so that old and new pods do not undo each other's during an upgrade.
	resized atomic.Bool
}

// Connect returns a bus that keeps reconnecting until it is closed. Buses with the same service token share events.
// It fails if NATS is up but cannot serve Hamlet. Its workers pause unless databaseIsUp, so that other replicas get the events.
func Connect(ctx context.Context, t telemetry.Telemetry, config Config, serviceToken string, databaseIsUp func() bool) (*Bus, error) {
	tokenHash := sha256.Sum256([]byte(serviceToken))
	bus := &Bus{
		Telemetry:    t,
		replicas:     config.Replicas,
		databaseIsUp: databaseIsUp,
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
	if err := bus.checkServer(ctx); errors.Is(err, errUnsuitable) {
		conn.Close()
		return nil, err
	}
	t.BoolGauge("hamlet_nats_connected", "1 while NATS is connected.", func(context.Context) bool { return conn.IsConnected() })
	return bus, nil
}

// Close ends the connection.
func (b *Bus) Close() { b.conn.Close() }

// subject returns an event's NATS subject. The arguments may be wildcards. An event type is two tokens, such as "*.*".
func (b *Bus) subject(communityID, eventType string) string {
	return strings.Join([]string{subjectRoot, communityID, eventType, b.installation}, ".")
}

func (b *Bus) ackSubject() string { return subjectRoot + ".acks-" + b.installation }

// worker repeats a turn of work until its context ends.
func (b *Bus) worker(name string, turn func(context.Context) error) func(context.Context) {
	return periodic.Job(b.Telemetry, name, retryWait, func(ctx context.Context) error {
		if !b.databaseIsUp() {
			return errors.New("there is no connection to Postgres")
		}
		return turn(ctx)
	})
}
