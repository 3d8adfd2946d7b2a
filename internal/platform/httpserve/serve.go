// Package httpserve is the HTTP server and middleware that the gateway and the bridge share.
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
	// Longer than the longest long poll, which the gateway only relays and cannot end early.
	drainTimeout = 28 * time.Second
	// Above this, net/http rejects a request itself, in plain text. [Middleware] applies the documented limit.
	maxHeaderBytes = 2 * maxURLAndHeaderBytes
)

// Serve answers requests until ctx ends, and then lets the requests in flight finish.
func Serve(ctx context.Context, log *slog.Logger, listener net.Listener, handler http.Handler) error {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	protocols.SetUnencryptedHTTP2(true)
	server := &http.Server{
		Protocols:         &protocols,
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      11 * time.Minute, // Longer than any unary RPC's deadline. Each write sets a shorter one.
		IdleTimeout:       2 * time.Minute,
		ConnState:         newConnections().track,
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
		log.WarnContext(ctx, "closing the requests that are still in flight", "error", err)
		return server.Close()
	}
	return nil
}

// Report returns err as the caller should see it. It logs the hidden cause of an internal error,
// such as a component that is down, because no service has logged that request.
func Report(ctx context.Context, log *slog.Logger, err error) *apierr.Error {
	failure := apierr.From(err)
	if cause := failure.Unwrap(); cause != nil && ctx.Err() == nil {
		log.ErrorContext(ctx, "request failed", "error", cause.Error())
	}
	return failure
}
