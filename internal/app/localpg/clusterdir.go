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

// clusterDir is a cluster's folder. It stays locked while this process or any Postgres process of the cluster lives.
type clusterDir struct {
	dir  *os.File
	user *syscall.Credential // set if we are root, because Postgres refuses to run as root
}

func openClusterDir(ctx context.Context, path string) (*clusterDir, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	d := &clusterDir{}
	if d.dir, err = os.Open(path); err != nil {
		return nil, err
	}
	err = d.lock(ctx)
	if err == nil && os.Geteuid() == 0 {
		err = d.chownToUnprivilegedUser()
	}
	if err != nil {
		_ = d.dir.Close()
		return nil, err
	}
	return d, nil
}

// lock waits a little, because the cluster of a process that was just killed is still shutting down.
func (d *clusterDir) lock(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for {
		err := syscall.Flock(int(d.dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s is in use by another Hamlet", d.dir.Name())
		case <-time.After(retryWait):
		}
	}
}

func (d *clusterDir) chownToUnprivilegedUser() error {
	account, err := user.Lookup("postgres")
	if err != nil {
		if account, err = user.Lookup("nobody"); err != nil {
			return fmt.Errorf("find a user other than root to run Postgres: %w", err)
		}
	}
	uid, err := strconv.ParseUint(account.Uid, 10, 32)
	if err != nil {
		return err
	}
	gid, err := strconv.ParseUint(account.Gid, 10, 32)
	if err != nil {
		return err
	}
	d.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return d.chown(".")
}

func (d *clusterDir) chown(name string) error {
	if d.user == nil {
		return nil
	}
	return os.Lchown(d.path(name), int(d.user.Uid), int(d.user.Gid))
}

func (d *clusterDir) path(name string) string { return filepath.Join(d.dir.Name(), name) }

// childPath is path for a child process. The unprivileged user may lack access to a parent of
// the folder, such as root's home, so the path goes through the inherited file descriptor.
func (d *clusterDir) childPath(name string) string {
	if d.user == nil {
		return d.path(name)
	}
	return filepath.Join("/proc/self/fd/3", name)
}

// command runs in a process group of its own, so that Ctrl-C lets Hamlet drain before Postgres stops.
func (d *clusterDir) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}
	cmd.ExtraFiles = []*os.File{d.dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: d.user, Setpgid: true}
	return cmd
}
