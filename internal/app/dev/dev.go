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
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/app/localnats"
	"github.com/hamlet/hamlet/internal/app/localpg"
	"github.com/hamlet/hamlet/internal/app/stack"
	"github.com/hamlet/hamlet/internal/platform/logging"
	"github.com/hamlet/hamlet/internal/platform/settings"
)

// Config says where to run.
type Config struct {
	Env    settings.Env
	Listen string
	// DatabaseURL is empty for a private Postgres. The environment's is ignored, since it may be production's.
	DatabaseURL string
	Dir         string
	Out, Log    io.Writer
}

// Run serves until ctx ends, and leaves no process behind.
func Run(ctx context.Context, config Config) error {
	process, err := settings.Load[stack.Process](config.Env)
	if err != nil {
		return err
	}
	// Log only errors during startup, so that the welcome message is easy to find.
	var level slog.LevelVar
	level.Set(slog.LevelError)
	log := logging.New(slog.NewTextHandler(config.Log, &slog.HandlerOptions{Level: &level}))

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return err
	}
	webhookKey, err := loadOrCreateSecret(filepath.Join(config.Dir, "webhook.key"))
	if err != nil {
		return err
	}

	databaseURL := config.DatabaseURL
	if databaseURL == "" {
		postgres, err := localpg.Start(ctx, filepath.Join(config.Dir, "postgres"))
		if err != nil {
			return err
		}
		defer postgres.Stop()
		databaseURL = postgres.URL
	} else if err := ping(ctx, databaseURL); err != nil {
		return err
	}
	if err := stack.Migrate(ctx, log, databaseURL); err != nil {
		return err
	}
	natsServer, err := localnats.Start(ctx, filepath.Join(config.Dir, "nats"))
	if err != nil {
		return err
	}
	defer natsServer.Stop()

	env := settings.Env{
		"HAMLET_PUBLIC_URL":             string(siteOf(listener)),
		"HAMLET_WEBHOOK_ENCRYPTION_KEY": webhookKey,
		"HAMLET_MAIL_FOLDER":            filepath.Join(config.Dir, "mail"),
		"HAMLET_MAIL_FROM":              "Hamlet <hamlet@localhost>",
		"HAMLET_SIGNUP":                 "open",
		"HAMLET_COMMUNITY_CREATION":     "anyone",
	}
	for name := range config.Env {
		if !strings.HasPrefix(name, "HAMLET_NATS_") {
			env[name] = cmp.Or(config.Env.Get(name), env[name])
		}
	}
	env["HAMLET_DATABASE_URL"] = databaseURL
	env["HAMLET_NATS_URL"] = natsServer.URL
	running, err := stack.Start(ctx, env, log, listener)
	if err != nil {
		return err
	}
	defer running.Close()
	greeting, err := seed(ctx, log, running, config.Dir)
	if err != nil {
		return err
	}
	if env["HAMLET_SMTP_URL"] == "" {
		greeting.MailFolder = env["HAMLET_MAIL_FOLDER"]
	}
	level.Set(process.LogLevel)
	if err := greeting.print(config.Out); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return nil
	case err := <-running.Failed():
		return err
	}
}

// loadOrCreateSecret reads a secret from a file, and generates it if the file is missing.
func loadOrCreateSecret(path string) (string, error) {
	secret, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		secret = []byte(rand.Text())
		err = os.WriteFile(path, secret, 0o600)
	}
	return string(secret), err
}

// ping fails fast on a mistyped URL, which the components would retry forever.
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
