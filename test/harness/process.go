package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

// Process is a running `hamlet`, which ends with the test at the latest.
type Process struct {
	// Output is all that it has printed.
	Output *stacktest.Log

	cmd    *exec.Cmd
	exited chan struct{}
}

// Start runs a command that does not end by itself.
func Start(tb testing.TB, env []string, args ...string) *Process {
	tb.Helper()
	cmd := command(context.WithoutCancel(tb.Context()), tb, env, args...)
	p := &Process{Output: &stacktest.Log{}, cmd: cmd, exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = p.Output, p.Output
	require.NoError(tb, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	tb.Cleanup(func() {
		p.Stop()
		if output := p.Output.String(); tb.Failed() {
			tb.Logf("hamlet %s:\n%s", strings.Join(args, " "), output[max(0, len(output)-1500):])
		}
	})
	return p
}

// PeakMemory returns the peak resident memory, in bytes. It needs Linux.
func (p *Process) PeakMemory() (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, err = fmt.Sscan(peak, &kibibytes)
	return kibibytes << 10, err
}

// Stop asks it to drain, and returns its exit code.
func (p *Process) Stop() int { return p.end(syscall.SIGTERM) }

// Kill ends it with no warning.
func (p *Process) Kill() { p.end(syscall.SIGKILL) }

// Freeze suspends the process, with its connections open, until thaw is called.
func (p *Process) Freeze() (thaw func()) {
	_ = p.cmd.Process.Signal(syscall.SIGSTOP)
	return func() { _ = p.cmd.Process.Signal(syscall.SIGCONT) }
}

func (p *Process) end(signal syscall.Signal) int {
	_ = p.cmd.Process.Signal(signal)
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// await waits until it is ready, and fails the test at once if it exits first.
func (p *Process) await(tb testing.TB, ready func() bool) {
	tb.Helper()
	timeout := time.After(time.Minute)
	for !ready() {
		select {
		case <-p.exited:
			tb.Fatalf("hamlet exited:\n%s", p.Output)
		case <-timeout:
			tb.Fatalf("hamlet never became ready:\n%s", p.Output)
		case <-time.After(10 * time.Millisecond):
		}
	}
}
