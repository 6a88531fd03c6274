package bench

import (
	"os/exec"
	"testing"
	"time"

	"rdmacheck/containers/enginetest"
	"rdmacheck/harness/testkit"
)

// BenchmarkWarmContainerStack reports what debian:bookworm adds to a short run,
// beside the same run on the host's stack. The target is 2 s.
func BenchmarkWarmContainerStack(b *testing.B) {
	enginetest.Need(b)
	engine, err := enginetest.Start()
	if err != nil {
		b.Fatal(err)
	}
	defer func() {
		if err := engine.Stop(); err != nil {
			b.Error(err)
		}
	}()
	b.Setenv("DOCKER_HOST", engine.Host)

	for _, on := range []string{"sim:connectx5-ib", "soft-roce"} {
		b.Run(on, func(b *testing.B) {
			timeRun := func(stack string) time.Duration {
				return timeOnce(b, 0, exec.Command(testkit.Binary(b), "run", "--on", on, "--suite", "fabric", "--stack", stack))
			}
			timeRun("host")
			timeRun("debian:bookworm")
			var added time.Duration
			for b.Loop() {
				added += timeRun("debian:bookworm") - timeRun("host")
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(added.Seconds()/float64(b.N), "added-s")
		})
	}
}
