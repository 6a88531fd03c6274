package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"rdmacheck/fixtures/vm/kernel"
	"rdmacheck/harness/testkit"
)

const virtmeNG = "/usr/local/lib/rdmacheck/virtme-ng/vng"

// BenchmarkSoftRoCE runs `true` in a VM, beside virtme-ng doing so on the same
// kernel. Neither uses KVM. virtme-ng takes so long that it is run once.
func BenchmarkSoftRoCE(b *testing.B) {
	testkit.Need(b, virtmeNG)
	args := []string{testkit.Binary(b), "exec", "--on", "soft-roce", "--", "true"}
	chosen, err := kernel.Find([]string{"rdma_rxe"})
	if err != nil {
		b.Fatal(err)
	}
	cache := b.TempDir()
	b.Setenv("XDG_CACHE_HOME", cache)
	b.Setenv("RDMACHECK_ACCEL", "tcg")
	b.Setenv(kernel.Variable, chosen.Image)

	peer := timeOnce(b, 0, exec.Command(virtmeNG, "--run", chosen.Image, "--disable-kvm", "--cpus", "2", "--memory", "2G", "--exec", "true"))
	compare := func(b *testing.B, mean time.Duration) {
		b.ReportMetric(peer.Seconds(), "virtme-ng-s")
		b.ReportMetric(peer.Seconds()/mean.Seconds(), "times-faster")
	}
	without := func(entries string) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				removeMatches(b, filepath.Join(cache, "rdmacheck", entries))
				b.StartTimer()
				timeOnce(b, 0, exec.Command(args[0], args[1:]...))
			}
			compare(b, b.Elapsed()/time.Duration(b.N))
		}
	}
	b.Run("warm", func(b *testing.B) { compare(b, timeCommand(b, 0, args...)) })
	b.Run("no snapshot", without("snapshot-*"))
	b.Run("empty cache", without("*"))
}

// BenchmarkOtherVMs times a warm start of each of the other emulated machines.
func BenchmarkOtherVMs(b *testing.B) {
	b.Setenv("RDMACHECK_ACCEL", "tcg")
	for _, name := range []string{"soft-roce-dual", "soft-roce-pair", "soft-iwarp"} {
		b.Run(name, func(b *testing.B) {
			timeCommand(b, 0, testkit.Binary(b), "exec", "--on", name, "--", "true")
		})
	}
}

func removeMatches(b *testing.B, pattern string) {
	b.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil {
		b.Fatal(err)
	}
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			b.Fatal(err)
		}
	}
}
