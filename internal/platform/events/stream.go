package events

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// sizeRequired is the error of an account that has max_bytes_required.
const sizeRequired = 10113

var errUnsuitable = errors.New("this NATS cannot serve Hamlet")

// checkServer fails with errUnsuitable for what Hamlet can neither set nor work without.
func (b *Bus) checkServer(ctx context.Context) error {
	if !b.conn.IsConnected() {
		return nil
	}
	if err := b.checkVersion(); err != nil {
		return err
	}
	account, err := b.js.AccountInfo(ctx)
	if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return fmt.Errorf("%w: it, or its account, has no JetStream", errUnsuitable)
	}
	if err != nil {
		return fmt.Errorf("read the NATS account's limits: %w", err)
	}
	tier, isTiered := account.Tiers[fmt.Sprint("R", max(b.replicas, 1))]
	if !isTiered {
		tier = account.Tier
	}
	if limit := tier.Limits.MaxConsumers; limit > 0 && limit < len(consumers) {
		return fmt.Errorf("%w: its account has max_consumers %d, and Hamlet has %d", errUnsuitable, limit, len(consumers))
	}
	return nil
}

// checkVersion refuses a server that would accept a consumer with several filters, and then ignore them.
func (b *Bus) checkVersion() error {
	var major, minor int
	version := b.conn.ConnectedServerVersion()
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && major == 2 && minor < 10 {
		return fmt.Errorf("%w: it is version %s, and 2.10 or later is needed", errUnsuitable, version)
	}
	return nil
}

// stream returns the stream, which it creates if NATS has none.
func (b *Bus) stream(ctx context.Context) (jetstream.Stream, error) {
	if !b.conn.IsConnected() {
		return nil, errors.Join(errors.New("NATS is not connected"), b.conn.LastError())
	}
	if err := b.checkVersion(); err != nil {
		return nil, err
	}
	stream, err := b.js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		config := withSettings(jetstream.StreamConfig{Name: streamName, Replicas: b.replicas})
		stream, err = b.js.CreateStream(ctx, config)
		if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == sizeRequired {
			config.MaxBytes = 64 << 20 // Whatever this pushes out is sent again from its outbox.
			stream, err = b.js.CreateStream(ctx, config)
		}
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
	config.Duplicates = time.Second // No message has an id, but the server's default may exceed MaxAge, which it then refuses.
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
