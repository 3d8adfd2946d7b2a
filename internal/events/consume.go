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

	"github.com/hamlet/hamlet/internal/origin"
	"github.com/hamlet/hamlet/internal/telemetry"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// ErrUnusable marks an event that no retry can help. It is logged and set aside.
var ErrUnusable = errors.New("unusable event")

const (
	// An event that a killed replica held goes to another after this long.
	ackWait     = 10 * time.Second
	fetchBatch  = 32
	fetchWait   = 5 * time.Second
	longestWait = time.Minute
)

const handled, retried, setAside = "handled", "retried", "set_aside"

// Handler acts on an event, in a context that has the origin of its cause. It must be idempotent.
type Handler func(context.Context, *eventsv1.Event) error

// Consumer returns a worker. Each event of the given types goes to one of the replicas whose
// workers have this name. One that fails comes again later, and holds up no other.
// A type may have a wildcard: "approval.*".
func (b *Bus) Consumer(name string, handle Handler, types ...string) func(context.Context) {
	config := jetstream.ConsumerConfig{Durable: name, AckWait: ackWait, MaxAckPending: -1}
	for _, eventType := range types {
		config.FilterSubjects = append(config.FilterSubjects, subject("*", eventType))
	}
	for _, outcome := range []string{handled, retried, setAside} {
		b.handled.WithLabelValues(name, outcome)
	}
	settle := func(ctx context.Context, message jetstream.Msg) { b.settle(ctx, name, message, handle) }
	consume := func(ctx context.Context) error {
		for {
			// Declaring it whenever it runs dry brings it back after NATS has lost it.
			stream, err := b.stream(ctx)
			if err != nil {
				return err
			}
			consumer, err := stream.CreateOrUpdateConsumer(ctx, config)
			if err != nil {
				return err
			}
			if err := consumeUntilIdle(ctx, consumer, settle); err != nil {
				return err
			}
		}
	}
	return func(ctx context.Context) { b.keepRunning(ctx, "the consumer "+name, consume) }
}

func consumeUntilIdle(ctx context.Context, consumer jetstream.Consumer, settle func(context.Context, jetstream.Msg)) error {
	for {
		received, err := consumeBatch(ctx, consumer, settle)
		if err != nil || received == 0 {
			return err
		}
	}
}

func consumeBatch(ctx context.Context, consumer jetstream.Consumer, settle func(context.Context, jetstream.Msg)) (received int, err error) {
	fetchCtx, cancel := context.WithTimeout(ctx, fetchWait)
	defer cancel()
	batch, err := consumer.Fetch(fetchBatch, jetstream.FetchContext(fetchCtx))
	if err != nil {
		return 0, err
	}
	for message := range batch.Messages() {
		received++
		settle(ctx, message)
	}
	if errors.Is(batch.Error(), context.DeadlineExceeded) {
		return received, nil
	}
	return received, batch.Error()
}

// settle ignores a failure to tell NATS the outcome, since the event then only comes again.
func (b *Bus) settle(ctx context.Context, consumer string, message jetstream.Msg, handle Handler) {
	event := &eventsv1.Event{}
	err := proto.Unmarshal(message.Data(), event)
	cause := event.GetCause()
	ctx = origin.With(ctx, origin.Origin{RequestID: cause.GetRequestId(), Transport: origin.Transport(cause.GetTransport())})
	ctx, span := b.Tracer.Start(telemetry.Continue(ctx, event.GetTraceParent()), consumer+" "+event.GetType(), trace.WithSpanKind(trace.SpanKindConsumer))
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrUnusable, err)
	} else {
		err = handleSafely(ctx, handle, event)
	}
	outcome := retried
	switch {
	case err == nil:
		outcome, _ = handled, message.Ack()
	case errors.Is(err, ErrUnusable):
		b.Log.ErrorContext(ctx, "event set aside", "subject", message.Subject(), "event_id", event.GetId(), "error", err)
		outcome, _ = setAside, message.Term()
	case ctx.Err() != nil:
		_ = message.Nak()
	default:
		b.Log.WarnContext(ctx, "event will come again", "subject", message.Subject(), "event_id", event.GetId(), "error", err)
		_ = message.NakWithDelay(waitAfterFailure(message))
	}
	b.handled.WithLabelValues(consumer, outcome).Inc()
	telemetry.End(span, cause.GetRequestId(), outcome, err != nil)
}

func handleSafely(ctx context.Context, handle Handler, event *eventsv1.Event) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("%w: panic: %v\n%s", ErrUnusable, panicked, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, ackWait)
	defer cancel()
	return handle(ctx, event)
}

func waitAfterFailure(message jetstream.Msg) time.Duration {
	metadata, err := message.Metadata()
	if err != nil {
		return longestWait
	}
	return min(longestWait, retryWait<<min(metadata.NumDelivered-1, 10))
}

// Watch tells every replica that watches of each event as it is published, until the
// bus is closed. It misses events during an outage, and so serves only to cut a wait short.
func (b *Bus) Watch(notice func(*eventsv1.Event)) error {
	_, err := b.conn.Subscribe(subjectRoot+".>", func(message *nats.Msg) {
		event := &eventsv1.Event{}
		if proto.Unmarshal(message.Data, event) == nil {
			notice(event)
		}
	})
	return err
}
