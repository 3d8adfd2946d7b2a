// Package localpg runs a private Postgres from the machine's own binaries, for `hamlet dev` and tests.
package localpg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/hamlet/hamlet/internal/app/ports"
)

const (
	superuser = "hamlet"
	retryWait = 20 * time.Millisecond
)

// stopWithParent is a shell script that execs Postgres, and stops it when standard input closes.
// That happens even if this process is killed with SIGKILL.
const stopWithParent = `exec 4<&0; (read -r _ <&4; kill -INT $$; exit 0) 3<&- & exec "$@" 4<&-`

// Cluster is a Postgres server on loopback.
type Cluster struct {
	// URL opens the database "postgres" as a superuser.
	URL string

	dir      string
	address  netip.AddrPort
	settings []string
	process  *os.Process
	stdin    io.Closer
	exited   chan struct{}
}

// Start runs the cluster in dir, which it creates the first time. Settings are "name=value".
func Start(ctx context.Context, dir string, settings ...string) (*Cluster, error) {
	address, err := ports.Reserve(ctx)
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, address: address, settings: settings}
	return c, c.Resume(ctx)
}

// Resume starts a stopped cluster again, at the same URL.
func (c *Cluster) Resume(ctx context.Context) error {
	bin, err := binDirFor(filepath.Join(c.dir, "data"))
	if err != nil {
		return err
	}
	d, err := openClusterDir(ctx, c.dir)
	if err != nil {
		return err
	}
	defer d.dir.Close() // The server inherits the lock.
	if err := initialise(ctx, d, bin); err != nil {
		return err
	}
	password, err := os.ReadFile(d.path("password"))
	if err != nil {
		return err
	}
	c.URL = (&url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(superuser, string(password)),
		Host:     c.address.String(),
		Path:     "postgres",
		RawQuery: "sslmode=disable",
	}).String()
	if err := c.launch(ctx, d, bin); err != nil {
		return err
	}
	return c.waitUntilUp(ctx, d)
}

// Stop shuts the cluster down and waits for it.
func (c *Cluster) Stop() {
	_ = c.stdin.Close()
	<-c.exited
}

// Crash ends the cluster without writing out what it has in memory, so that it must recover at its next start.
func (c *Cluster) Crash() {
	_ = c.process.Signal(syscall.SIGQUIT)
	<-c.exited
}

// initialise renames the data folder into place, so that an interrupted run leaves none.
func initialise(ctx context.Context, d *clusterDir, bin string) error {
	if _, err := os.Stat(d.path("data")); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.RemoveAll(d.path("data.new")); err != nil {
		return err
	}
	if err := os.WriteFile(d.path("password"), []byte(rand.Text()), 0o600); err != nil {
		return err
	}
	if err := d.chown("password"); err != nil {
		return err
	}
	output, err := d.command(ctx, filepath.Join(bin, "initdb"),
		"--pgdata", d.childPath("data.new"), "--username", superuser, "--pwfile", d.childPath("password"),
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--no-sync").CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return os.Rename(d.path("data.new"), d.path("data"))
}

func (c *Cluster) launch(ctx context.Context, d *clusterDir, bin string) error {
	// We hold the lock, so any pid file is stale, even if another process has reused its pid.
	if err := os.RemoveAll(d.path("data/postmaster.pid")); err != nil {
		return err
	}
	log, err := os.Create(d.path("postgres.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	args := []string{
		"-c", stopWithParent, "sh", filepath.Join(bin, "postgres"), "-D", d.childPath("data"),
		"-h", c.address.Addr().String(), "-p", strconv.Itoa(int(c.address.Port())), "-k", "",
	}
	for _, setting := range c.settings {
		args = append(args, "-c", setting)
	}
	server := d.command(context.WithoutCancel(ctx), "/bin/sh", args...)
	server.Stdout, server.Stderr = log, log
	if c.stdin, err = server.StdinPipe(); err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return fmt.Errorf("start Postgres: %w", err)
	}
	c.process = server.Process
	c.exited = make(chan struct{})
	go func() {
		_ = server.Wait()
		close(c.exited)
	}()
	return nil
}

func (c *Cluster) waitUntilUp(ctx context.Context, d *clusterDir) error {
	for {
		if conn, err := pgconn.Connect(ctx, c.URL); err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-c.exited:
			log, _ := os.ReadFile(d.path("postgres.log"))
			return fmt.Errorf("the private Postgres did not start:\n%s", log)
		case <-ctx.Done():
			c.Stop()
			return ctx.Err()
		case <-time.After(retryWait):
		}
	}
}
