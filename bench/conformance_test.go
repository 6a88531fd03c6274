package bench

import (
	"os/exec"
	"slices"
	"testing"

	"rdmacheck/harness/testkit"
)

// BenchmarkConformance times the main job with a warm cache, beside one run of it with --jobs 1.
func BenchmarkConformance(b *testing.B) {
	binary := testkit.Binary(b)
	if testkit.Exec(b, "exec", "--on", "soft-roce", "--", "true").Status != 0 {
		b.Fatal("soft-roce does not start")
	}
	args := []string{"conformance", "--out", b.TempDir()}
	serial := timeOnce(b, 0, exec.Command(binary, slices.Concat(args, []string{"--jobs", "1"})...))
	for b.Loop() {
		timeOnce(b, 0, exec.Command(binary, args...))
	}
	b.ReportMetric(serial.wall.Seconds(), "jobs-1-s")
	b.ReportMetric(serial.wall.Seconds()*float64(b.N)/b.Elapsed().Seconds(), "times-faster")
}
