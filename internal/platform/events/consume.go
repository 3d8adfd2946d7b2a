package events

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// ErrUnusable marks an event that cannot be handled until a bug is fixed. It is logged as an error, and stays in its outbox.
var ErrUnusable = errors.New("unusable event")

const (
	handlerTimeout = 10 * time.Second
	fetchBatch     = 32
	// A consumer acknowledges at least this often.
	fetchWait = 2 * time.Second
	// Declaring a consumer again brings it back after NATS has lost it.
	declareInterval = 10 * time.Second
)

const handled, retried, setAside = "handled", "retried", "set_aside"

// Handler acts on an event, in a context that has the origin of its cause. It must be idempotent.
type Handler func(context.Context, *eventsv1.Event) error

// Consume returns a worker. Each of the consumer's events goes to one of the replicas that run it.
// One that fails is sent again by its outbox, and holds up no other.
func (b *Bus) Consume(consumer Consumer, handle Handler) func(context.Context) {
	for _, outcome := range []string{handled, retried, setAside} {
		b.handled.WithLabelValues(consumer.Name, outcome)
	}
	return func(ctx context.Context) {
		b.keepRunning(ctx, "the consumer "+consumer.Name, func(ctx context.Context) error { return b.consume(ctx, consumer, handle) })
	}
}

func (b *Bus) consume(ctx context.Context, consumer Consumer, handle Handler) error {
	for {
		durable, err := b.declare(ctx, consumer)
		if err != nil {
			return err
		}
		for declared := time.Now(); time.Since(declared) < declareInterval; {
			if err := b.consumeBatch(ctx, consumer.Name, durable, handle); err != nil {
				return err
			}
		}
	}
}

func (b *Bus) declare(ctx context.Context, consumer Consumer) (jetstream.Consumer, error) {
	stream, err := b.stream(ctx)
	if err != nil {
		return nil, err
	}
	config := jetstream.ConsumerConfig{Durable: consumer.Name + "-" + b.installation, MaxAckPending: -1, InactiveThreshold: time.Minute}
	for _, eventType := range consumer.Types {
		config.FilterSubjects = append(config.FilterSubjects, b.subject("*", eventType))
	}
	return stream.CreateOrUpdateConsumer(ctx, config)
}

// consumeBatch handles what arrives within fetchWait, and then acknowledges it to the outboxes.
func (b *Bus) consumeBatch(ctx context.Context, consumer string, durable jetstream.Consumer, handle Handler) error {
	fetchCtx, cancel := context.WithTimeout(ctx, fetchWait)
	defer cancel()
	batch, err := durable.Fetch(fetchBatch, jetstream.FetchContext(fetchCtx))
	if err != nil {
		return err
	}
	ack := &eventsv1.Acknowledgement{Consumer: consumer, CaughtUp: true}
	for message := range batch.Messages() {
		_ = message.Ack() // From here on it is for the outbox to send it again. If NATS does so too, no harm is done.
		if id, done := b.handle(ctx, consumer, message, handle); done {
			ack.EventIds = append(ack.EventIds, id)
		}
		metadata, err := message.Metadata()
		ack.CaughtUp = err == nil && metadata.NumPending == 0
	}
	if err := b.acknowledge(ack); err != nil {
		return err
	}
	if errors.Is(batch.Error(), context.DeadlineExceeded) {
		return ctx.Err()
	}
	return batch.Error()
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
		b.Log.WarnContext(ctx, "event will come again", "subject", message.Subject(), "event_id", event.GetId(), "error", err)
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
	ctx, cancel := context.WithTimeout(ctx, handlerTimeout)
	defer cancel()
	return handle(ctx, event)
}

// Watch tells every replica that watches of each event as it is published, until the
// bus is closed. It misses events during an outage, and so serves only to cut a wait short.
func (b *Bus) Watch(notice func(*eventsv1.Event)) error {
	_, err := b.conn.Subscribe(b.subject("*", "*.*"), func(message *nats.Msg) {
		event := &eventsv1.Event{}
		if proto.Unmarshal(message.Data, event) == nil {
			notice(event)
		}
	})
	return err
}
