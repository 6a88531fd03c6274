package bench

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"rdmacheck/harness/fleet/fleettest"
	"rdmacheck/harness/testkit"
)

// BenchmarkFleet times the passive check beside clush running ibv_devinfo, in
// turns, on the same simulated nodes behind the same sshd. The nodes see the
// binary. They also share this computer's processors, which real nodes do not.
func BenchmarkFleet(b *testing.B) {
	testkit.Need(b, "clush", "ibv_devinfo")
	for _, count := range []int{16, 64} {
		b.Run(fmt.Sprint(count, " nodes"), func(b *testing.B) {
			cluster := fleettest.NewSSH(b)
			for i := range count {
				cluster.Add(fleettest.Host{Name: fmt.Sprint("n", i+1), Wrapper: fleettest.Simulated(b, "sim:connectx5-ib")})
			}
			nodes := fmt.Sprintf("n[1-%d]", count)
			var own, peer time.Duration
			for b.Loop() {
				own += timeOnce(b, 0, exec.Command(testkit.Binary(b),
					"run", "--on", "ssh:"+nodes, "--ssh-config", cluster.Config, "--suite", "fabric", "--no-pairs")).wall
				peer += timeOnce(b, 0, exec.Command("clush", "-S", "-b", "-o", "-F "+cluster.Config, "-w", nodes, "ibv_devinfo")).wall
			}
			b.ReportMetric(float64(own.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(peer.Milliseconds())/float64(b.N), "clush-ms")
			b.ReportMetric(peer.Seconds()/own.Seconds(), "times-faster")
		})
	}
}
