package bench

import (
	"bytes"
	"errors"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// cost is what one run of a command took.
type cost struct {
	wall   time.Duration
	peakMB float64 // of the largest process
}

// timeOnce runs a command that must exit with status.
func timeOnce(b *testing.B, status int, command *exec.Cmd) cost {
	b.Helper()
	var stderr bytes.Buffer
	command.Stderr = &stderr
	started := time.Now()
	err := command.Run()
	wall := time.Since(started)
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		b.Fatal(err)
	}
	if got := command.ProcessState.ExitCode(); got != status {
		b.Fatalf("%s exited with status %d, want %d\n%s", command, got, status, &stderr)
	}
	peakKiB := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	return cost{wall: wall, peakMB: float64(peakKiB) * 1024 / 1e6}
}

// timeCommand runs a command once to warm the caches, and then as the benchmark's loop.
// It returns the mean time.
func timeCommand(b *testing.B, status int, args ...string) time.Duration {
	b.Helper()
	timeOnce(b, status, exec.Command(args[0], args[1:]...))
	peakMB := 0.0
	for b.Loop() {
		peakMB = max(peakMB, timeOnce(b, status, exec.Command(args[0], args[1:]...)).peakMB)
	}
	b.ReportMetric(peakMB, "peak-MB")
	return b.Elapsed() / time.Duration(b.N)
}
