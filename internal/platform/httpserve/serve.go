// Package httpserve serves HTTP the way the gateway and the bridge both do.
package httpserve

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

const (
	// Longer than the longest wait for an answer, which the gateway can only relay.
	drainTimeout = 28 * time.Second
	// Past this, net/http refuses by itself, in plain text. [Front] applies the documented limit.
	maxHeaderBytes = 2 * maxURLAndHeaderBytes
)

// Serve answers requests until ctx ends, and then lets those under way finish.
func Serve(ctx context.Context, log *slog.Logger, listener net.Listener, handler http.Handler) error {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	protocols.SetUnencryptedHTTP2(true)
	server := &http.Server{
		Protocols:         &protocols,
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      11 * time.Minute, // It outlasts every unary RPC's deadline. Each write sets a nearer one.
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelError),
	}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
	}
	drainCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := server.Shutdown(drainCtx); err != nil {
		log.WarnContext(ctx, "cutting off the requests that are still under way", "error", err)
		return server.Close()
	}
	return nil
}

// Report returns err as the caller should see it. It logs a cause that is kept from the
// caller, such as a part that is down, since no service has seen that request.
func Report(ctx context.Context, log *slog.Logger, err error) *apierr.Error {
	failure := apierr.From(err)
	if cause := failure.Unwrap(); cause != nil && ctx.Err() == nil {
		log.ErrorContext(ctx, "request failed", "error", cause.Error())
	}
	return failure
}
