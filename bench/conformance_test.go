package bench

import (
	"os/exec"
	"slices"
	"testing"

	"rdmacheck/harness/testkit"
)

// BenchmarkConformance times the main job with a warm cache, beside one run of it with
// --jobs 1. The stack is what `make conformance` installs: Open MPI is its one MPI.
func BenchmarkConformance(b *testing.B) {
	binary := testkit.Binary(b)
	if testkit.Exec(b, "exec", "--on", "soft-roce", "--", "true").Status != 0 {
		b.Fatal("soft-roce does not start")
	}
	args := []string{"conformance", "--stack", testkit.OnlyMPI(b, "orterun"), "--waivers", "builtin:debian-12", "--out", b.TempDir()}
	serial := timeOnce(b, 0, exec.Command(binary, slices.Concat(args, []string{"--jobs", "1"})...))
	for b.Loop() {
		timeOnce(b, 0, exec.Command(binary, args...))
	}
	b.ReportMetric(serial.Seconds(), "jobs-1-s")
	b.ReportMetric(serial.Seconds()*float64(b.N)/b.Elapsed().Seconds(), "times-faster")
}
