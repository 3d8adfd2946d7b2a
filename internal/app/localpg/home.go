package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// home is a cluster's folder, locked for as long as this process or any of the cluster's lives.
type home struct {
	dir  *os.File
	user *syscall.Credential // set if we are root, as which Postgres will not run
}

func openHome(ctx context.Context, path string) (*home, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	h := &home{}
	if h.dir, err = os.Open(path); err != nil {
		return nil, err
	}
	if err = h.lock(ctx); err == nil && os.Geteuid() == 0 {
		err = h.handToUnprivilegedUser()
	}
	if err != nil {
		_ = h.dir.Close()
		return nil, err
	}
	return h, nil
}

// lock waits a little, because the cluster of a process that was just killed is still shutting down.
func (h *home) lock(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for {
		err := syscall.Flock(int(h.dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s is in use by another Hamlet", h.dir.Name())
		case <-time.After(retryWait):
		}
	}
}

func (h *home) handToUnprivilegedUser() error {
	account, err := user.Lookup("postgres")
	if err != nil {
		if account, err = user.Lookup("nobody"); err != nil {
			return fmt.Errorf("find a user other than root to run Postgres: %w", err)
		}
	}
	uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return err
	}
	h.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return h.handOver(".")
}

func (h *home) handOver(name string) error {
	if h.user == nil {
		return nil
	}
	return os.Lchown(h.path(name), int(h.user.Uid), int(h.user.Gid))
}

func (h *home) path(name string) string { return filepath.Join(h.dir.Name(), name) }

// childPath is path as a command must spell it. The unprivileged user may be barred
// from a parent of the folder, such as root's home, and so goes in by its descriptor.
func (h *home) childPath(name string) string {
	if h.user == nil {
		return h.path(name)
	}
	return filepath.Join("/proc/self/fd/3", name)
}

// command runs in a process group of its own, so that Ctrl-C lets Hamlet drain before Postgres stops.
func (h *home) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}
	cmd.ExtraFiles = []*os.File{h.dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: h.user, Setpgid: true}
	return cmd
}
