package bench

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"rdmacheck/harness/testkit"
)

// timeOnce runs a command that must exit with status.
func timeOnce(b *testing.B, status int, command *exec.Cmd) time.Duration {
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
	return wall
}

// peakMB is the resident memory of a command's largest process. GNU time starts
// it, because Linux would count this process's memory as a child's.
func peakMB(b *testing.B, status int, args []string) float64 {
	b.Helper()
	const gnuTime = "/usr/bin/time"
	testkit.Need(b, gnuTime)
	output := filepath.Join(b.TempDir(), "peak")
	timeOnce(b, status, exec.Command(gnuTime, slices.Concat([]string{"--quiet", "--format=%M", "--output=" + output}, args)...))
	printed, err := os.ReadFile(output)
	mustSucceed(b, err)
	peakKiB, err := strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)
	mustSucceed(b, err)
	return peakKiB * 1024 / 1e6
}

// timeCommand runs a command once for its memory, which also warms the caches,
// and then as the benchmark's loop. It returns the mean time.
func timeCommand(b *testing.B, status int, args ...string) time.Duration {
	b.Helper()
	peak := peakMB(b, status, args)
	for b.Loop() {
		timeOnce(b, status, exec.Command(args[0], args[1:]...))
	}
	b.ReportMetric(peak, "peak-MB")
	return b.Elapsed() / time.Duration(b.N)
}

func mustSucceed(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
