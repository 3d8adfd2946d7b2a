package localpg

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// StartStandby copies the cluster into dir, and runs the copy as a streaming standby.
func (c *Cluster) StartStandby(ctx context.Context, dir string) (*Cluster, error) {
	if err := c.copyInto(ctx, dir); err != nil {
		return nil, err
	}
	return Start(ctx, dir, c.settings...)
}

func (c *Cluster) copyInto(ctx context.Context, dir string) error {
	bin, err := binDirFor(filepath.Join(c.dir, "data"))
	if err != nil {
		return err
	}
	d, err := openClusterDir(ctx, dir)
	if err != nil {
		return err
	}
	defer d.dir.Close()
	output, err := d.command(ctx, filepath.Join(bin, "pg_basebackup"),
		"--dbname", c.URL, "--pgdata", d.childPath("data"), "--write-recovery-conf", "--checkpoint", "fast", "--no-sync").CombinedOutput()
	if err != nil {
		return fmt.Errorf("pg_basebackup: %w\n%s", err, output)
	}
	return os.Link(filepath.Join(c.dir, "password"), d.path("password"))
}
