package stack

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/hamlet/hamlet/internal/platform/httpserve"
	"github.com/hamlet/hamlet/internal/platform/ops"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// RunPart serves one part on the listener until ctx ends and it has drained.
func RunPart(ctx context.Context, part settings.Part, s settings.Settings, log *slog.Logger, listener net.Listener) error {
	board, closeBoard, err := openBoard(ctx, s, log)
	if err != nil {
		return err
	}
	defer closeBoard()
	return runOn(ctx, board, part, s, log, listener)
}

// openBoard serves probes and metrics until it is closed, so that they cover starting and draining too.
func openBoard(ctx context.Context, s settings.Settings, log *slog.Logger) (_ *ops.Board, closeBoard func(), err error) {
	board := ops.NewBoard()
	if s.OpsListen == "" {
		return board, func() {}, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.OpsListen)
	if err != nil {
		return nil, nil, fmt.Errorf("HAMLET_OPS_LISTEN: %w", err)
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := httpserve.Serve(ctx, log, listener, board.Handler()); err != nil {
			log.ErrorContext(ctx, "probes and metrics are no longer served", "error", err)
		}
	})
	return board, func() {
		stop()
		serving.Wait()
	}, nil
}

func runOn(ctx context.Context, board *ops.Board, part settings.Part, s settings.Settings, log *slog.Logger, listener net.Listener) (err error) {
	defer listener.Close()
	status := board.Add(string(part))
	node := rpc.Node{Telemetry: telemetry.OnlyLog(log.With("part", part)), ServiceToken: s.ServiceToken, TLS: s.TLS}
	node.Metrics = status.Metrics
	if s.ExportTraces {
		var flush func()
		if node.Tracer, flush, err = ops.ExportTraces(ctx, node.Log, string(part), s.TracesOverGRPC); err != nil {
			return fmt.Errorf("%s: traces: %w", part, err)
		}
		defer flush()
	}

	// The part serves on for a while after it stops being ready, since those who send it calls learn of that late.
	serving, drain := context.WithCancel(context.WithoutCancel(ctx))
	defer drain()
	defer context.AfterFunc(ctx, func() {
		if status.Drain() {
			node.Log.InfoContext(ctx, "draining")
			time.Sleep(s.ShutdownDelay)
		}
		drain()
	})()
	err = runPart(serving, part, s, node, status.Watch(listener))
	if err == nil || ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return fmt.Errorf("%s: %w", part, err)
}
