package events

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// ErrUnusable marks an event that cannot be handled until a bug is fixed. It is logged as an error, and stays in its outbox.
var ErrUnusable = errors.New("unusable event")

const (
	handlerTimeout = 10 * time.Second
	// A redaction searches whole tables.
	redactionTimeout = 5 * time.Minute
	fetchBatch       = 32
	// A consumer acknowledges at least this often.
	fetchWait = 2 * time.Second
)

// The values of the metric label `outcome`.
const (
	handled  = "handled"
	retried  = "retried"
	setAside = "set_aside"
)

// Handler processes an event. Its context has the origin of the request that caused the event. It must be idempotent.
type Handler func(context.Context, *eventsv1.Event) error

// Consume returns a worker. Each of the consumer's events goes to one of the replicas that run it.
// If handling an event fails, its outbox sends it again later, and other events are not blocked.
func (b *Bus) Consume(consumer Consumer, handle Handler) func(context.Context) {
	for _, outcome := range []string{handled, retried, setAside} {
		b.handled.WithLabelValues(consumer.Name, outcome)
	}
	return b.worker("consuming as "+consumer.Name, func(ctx context.Context) error {
		durable, err := b.declare(ctx, consumer)
		if err != nil {
			return fmt.Errorf("declare the consumer: %w", err)
		}
		for start := time.Now(); err == nil && time.Since(start) < turnLength && b.databaseIsUp(); {
			err = b.consumeBatch(ctx, consumer.Name, durable, handle)
		}
		return err
	})
}

func (b *Bus) declare(ctx context.Context, consumer Consumer) (jetstream.Consumer, error) {
	stream, err := b.stream(ctx)
	if err != nil {
		return nil, err
	}
	config := jetstream.ConsumerConfig{
		Durable:           b.installation + "-" + consumer.Name,
		AckPolicy:         jetstream.AckNonePolicy, // The outbox is responsible for redelivery.
		InactiveThreshold: time.Minute,
	}
	for _, eventType := range consumer.Types {
		config.FilterSubjects = append(config.FilterSubjects, b.subject("*", eventType))
	}
	return stream.CreateOrUpdateConsumer(ctx, config)
}

// consumeBatch handles what arrives within fetchWait, and then acknowledges it to the outboxes.
func (b *Bus) consumeBatch(ctx context.Context, consumer string, durable jetstream.Consumer, handle Handler) error {
	fetchCtx, cancel := context.WithTimeout(ctx, fetchWait)
	defer cancel()
	serversLimit := cmp.Or(durable.CachedInfo().Config.MaxRequestBatch, fetchBatch)
	batch, err := durable.Fetch(min(fetchBatch, serversLimit), jetstream.FetchContext(fetchCtx))
	if err != nil {
		return fmt.Errorf("fetch events: %w", err)
	}
	ack := &eventsv1.Acknowledgement{Consumer: consumer, CaughtUp: true}
	for message := range batch.Messages() {
		if id, done := b.handle(ctx, consumer, message, handle); done {
			ack.EventIds = append(ack.EventIds, id)
		}
		metadata, err := message.Metadata()
		ack.CaughtUp = err == nil && metadata.NumPending == 0
	}
	if err := b.acknowledge(ack); err != nil {
		return fmt.Errorf("acknowledge events: %w", err)
	}
	err = batch.Error()
	if errors.Is(err, context.DeadlineExceeded) {
		return ctx.Err()
	}
	if err != nil {
		return fmt.Errorf("receive events: %w", err)
	}
	return nil
}

func (b *Bus) acknowledge(ack *eventsv1.Acknowledgement) error {
	encoded, err := proto.Marshal(ack)
	if err != nil {
		return err
	}
	return b.conn.Publish(b.ackSubject(), encoded)
}

// handle returns the event's id, and whether the consumer is done with it.
func (b *Bus) handle(ctx context.Context, consumer string, message jetstream.Msg, handle Handler) (id string, done bool) {
	event := &eventsv1.Event{}
	err := proto.Unmarshal(message.Data(), event)
	cause := event.GetCause()
	ctx = origin.With(ctx, origin.Origin{RequestID: cause.GetRequestId(), Transport: origin.Transport(cause.GetTransport())})
	ctx = telemetry.Continue(ctx, event.GetTraceParent())
	ctx, span := b.Tracer.Start(ctx, consumer+" "+event.GetType(), trace.WithSpanKind(trace.SpanKindConsumer))
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrUnusable, err)
	} else {
		err = handleSafely(ctx, handle, event)
	}
	outcome := retried
	switch {
	case err == nil:
		outcome = handled
	case errors.Is(err, ErrUnusable):
		outcome = setAside
		b.Log.ErrorContext(ctx, "event set aside", "subject", message.Subject(), "event_id", event.GetId(), "error", err)
	case ctx.Err() == nil:
		b.Log.WarnContext(ctx, "event will be retried", "subject", message.Subject(), "event_id", event.GetId(), "error", err)
	}
	b.handled.WithLabelValues(consumer, outcome).Inc()
	telemetry.End(span, cause.GetRequestId(), outcome, err != nil)
	return event.GetId(), err == nil
}

func handleSafely(ctx context.Context, handle Handler, event *eventsv1.Event) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("%w: panic: %v\n%s", ErrUnusable, panicked, debug.Stack())
		}
	}()
	timeout := handlerTimeout
	if event.GetType() == eventtype.TextRedacted {
		timeout = redactionTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return handle(ctx, event)
}

// Watch calls notice for each event as it is published, on every replica, until the bus is closed.
// It misses events during an outage, so use it only to end a wait early.
func (b *Bus) Watch(notify func(*eventsv1.Event)) error {
	_, err := b.conn.Subscribe(b.subject("*", "*.*"), func(message *nats.Msg) {
		event := &eventsv1.Event{}
		if proto.Unmarshal(message.Data, event) == nil {
			notify(event)
		}
	})
	if err != nil {
		return fmt.Errorf("subscribe to events: %w", err)
	}
	return nil
}
