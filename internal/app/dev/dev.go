// Package dev is `hamlet dev`: the whole product in one process, with its own Postgres and NATS.
package dev

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/app/localnats"
	"github.com/hamlet/hamlet/internal/app/localpg"
	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/logging"
	"github.com/hamlet/hamlet/internal/platform/settings"
)

// Config says where to run.
type Config struct {
	// Settings without a database URL get a private Postgres.
	Settings settings.Settings
	Dir      string
	Out, Log io.Writer
}

// Run serves until ctx ends, and leaves no process behind.
func Run(ctx context.Context, config Config) error {
	s := config.Settings
	// Starting up is not worth a log, which would bury the welcome.
	var level slog.LevelVar
	level.Set(slog.LevelError)
	log := logging.New(slog.NewTextHandler(config.Log, &slog.HandlerOptions{Level: &level}))

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	s.PublicURL = cmp.Or(s.PublicURL, siteOf(listener))
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return err
	}
	if s.WebhookEncryptionKey == "" {
		if s.WebhookEncryptionKey, err = keptSecret(filepath.Join(config.Dir, "webhook.key")); err != nil {
			return err
		}
	}

	if s.DatabaseURL == "" {
		postgres, err := localpg.Start(ctx, filepath.Join(config.Dir, "postgres"))
		if err != nil {
			return err
		}
		defer postgres.Stop()
		s.DatabaseURL = postgres.URL
	} else if err := ping(ctx, s.DatabaseURL); err != nil {
		return err
	}
	if err := stack.Migrate(ctx, log, s.DatabaseURL); err != nil {
		return err
	}
	natsServer, err := localnats.Start(ctx, filepath.Join(config.Dir, "nats"))
	if err != nil {
		return err
	}
	defer natsServer.Stop()
	s.NATS = events.Config{URL: natsServer.URL}

	parts, err := stack.Start(ctx, s, log, listener)
	if err != nil {
		return err
	}
	defer parts.Close()
	furnished, err := furnish(ctx, log, parts.Settings, config.Dir)
	if err != nil {
		return err
	}
	level.Set(s.LogLevel)
	if err := furnished.print(config.Out); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return nil
	case err := <-parts.Failed():
		return err
	}
}

// keptSecret reads a secret, which it makes the first time.
func keptSecret(path string) (string, error) {
	secret, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		secret = []byte(rand.Text())
		err = os.WriteFile(path, secret, 0o600)
	}
	return string(secret), err
}

// ping reports a mistyped URL, for which the parts themselves would wait.
func ping(ctx context.Context, databaseURL string) error {
	conn, err := pgconn.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

func siteOf(listener net.Listener) links.Site {
	address := netip.MustParseAddrPort(listener.Addr().String())
	if address.Addr().IsUnspecified() {
		address = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), address.Port())
	}
	return links.Site("http://" + address.String())
}
