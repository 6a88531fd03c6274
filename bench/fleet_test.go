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
// binary. They also share this computer's processors, which real nodes do not:
// on a cluster, the time of one node and the login node's work are what count.
func BenchmarkFleet(b *testing.B) {
	testkit.Need(b, "clush", "ibv_devinfo")
	for _, count := range []int{1, 16, 64} {
		b.Run(fmt.Sprint(count, " nodes"), func(b *testing.B) {
			cluster := fleettest.NewSSH(b)
			for i := range count {
				cluster.Add(fleettest.Host{Name: fmt.Sprint("n", i+1), Wrapper: fleettest.Simulated(b, "sim:connectx5-ib")})
			}
			nodes := fmt.Sprintf("n[1-%d]", count)
			var own, peer headCost
			for b.Loop() {
				own.add(b, testkit.Binary(b), "run", "--on", "ssh:"+nodes, "--ssh-config", cluster.Config, "--suite", "fabric", "--no-pairs")
				peer.add(b, "clush", "-S", "-b", "-o", "-F "+cluster.Config, "-w", nodes, "ibv_devinfo")
			}
			b.ReportMetric(float64(own.wall.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(peer.wall.Milliseconds())/float64(b.N), "clush-ms")
			b.ReportMetric(peer.wall.Seconds()/own.wall.Seconds(), "times-faster")
			b.ReportMetric(float64(own.cpu.Milliseconds())/float64(b.N), "head-cpu-ms")
			b.ReportMetric(float64(peer.cpu.Milliseconds())/float64(b.N), "clush-head-cpu-ms")
		})
	}
}

// headCost sums up runs on the login node. cpu includes ssh and leaves out the nodes.
type headCost struct{ wall, cpu time.Duration }

func (c *headCost) add(b *testing.B, args ...string) {
	command := exec.Command(args[0], args[1:]...)
	c.wall += timeOnce(b, 0, command)
	c.cpu += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}
