package fleet_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/fleet/fleettest"
	"rdmacheck/harness/hostlist"
	"rdmacheck/harness/testkit"
)

// runUnder runs rdmacheck on the cluster's login node, as the last words of a command.
func runUnder(t *testing.T, cluster *fleettest.Slurm, launcher []string, flags ...string) testkit.Finished {
	out := t.TempDir()
	command := cluster.Command(slices.Concat(launcher, []string{testkit.Binary(t), "run", "--out", out}, flags)...)
	printed, _ := command.CombinedOutput() // The status is in ProcessState.
	return fleettest.Finished(t, out, testkit.Output{Status: command.ProcessState.ExitCode(), Stdout: string(printed)})
}

func TestSlurm(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	cluster := fleettest.NewSlurm(t, "",
		fleettest.SlurmNode{Name: "n1"},
		fleettest.SlurmNode{Name: "n2", Setup: hide(filepath.Dir(testkit.Binary(t)))},
		// Only Slurm's own daemons, which talk to the controller, can reach this node.
		fleettest.SlurmNode{Name: "n3", Setup: "ip route add prohibit 192.0.2.0/25"},
		fleettest.SlurmNode{Name: "n4", Setup: "ulimit -l 48"},
		fleettest.SlurmNode{Name: "n5"},
	)
	awaitEmptyQueue := func(g Gomega) {
		g.Eventually(func() ([]byte, error) { return cluster.Command("squeue", "--noheader").Output() }, patience, 100*time.Millisecond).Should(BeEmpty())
	}

	t.Run("an allocation, beside a step that holds every processor", func(t *testing.T) {
		g := NewWithT(t)
		busy := []string{"salloc", "--quiet", "--nodes=5", "--ntasks-per-node=1", "--mem=1000", "sh", "-c",
			`srun --job-name=busy sleep 600 & until squeue --steps | grep -q busy; do sleep 0.1; done; SLURM_LABELIO=1 "$@"; status=$?; kill $!; wait; exit $status`, "job"}
		run := runUnder(t, cluster, busy, "--on", "slurm", "--suite", "fabric")

		g.Expect(outline(run, "machine.available")).To(BeEmpty())
		g.Expect(outline(run, "fabric.peer.tcp")).To(HaveExactElements(
			HavePrefix("n1 pass"), HavePrefix("n2 pass"),
			MatchRegexp(`^n3 fail from n3 to n\d .*cannot connect: permission denied. This node is at fault`),
			HavePrefix("n4 pass"), HavePrefix("n5 pass"),
		), run.Stdout)
		g.Expect(run.Results("fabric.peer.tcp", "")[2].Rerun).To(MatchRegexp(`--on slurm:n3,n\d `))
		g.Expect(run.Stdout).To(ContainSubstring("2 of 5 nodes stand out: n[3-4]"))
		g.Expect(run.Stdout).To(ContainSubstring("n4  locked-memory limit: 48 KiB"), "the limit inside the step, which is slurmd's")
		g.Expect(run.Status).To(Equal(1))
		awaitEmptyQueue(g)
	})

	t.Run("named nodes, outside any allocation", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(cluster.Command("scontrol", "update", "NodeName=n5", "State=DOWN", "Reason=test").Run()).To(Succeed())
		run := runUnder(t, cluster, nil, "--on", "slurm:n[1-2,5,9]", "--only", "fabric.peer.tcp", "--connect-timeout", "30s")

		g.Expect(outline(run, "fabric.peer.tcp")).To(HaveExactElements(HavePrefix("n1 pass"), HavePrefix("n2 pass")), run.Stdout)
		g.Expect(outline(run, "machine.available")).To(HaveExactElements(
			MatchRegexp("^n5 error .*Unable to allocate resources"),
			MatchRegexp("^n9 error .*Invalid node name"),
		))
		awaitEmptyQueue(g)
	})

	t.Run("host lists mean what they do to Slurm", func(t *testing.T) {
		g := NewWithT(t)
		for _, list := range []string{"n[08-11,3]", "r[1-2]n[9-10],login", "a[099-101] b1"} {
			names, err := hostlist.Expand(list)
			g.Expect(err).NotTo(HaveOccurred())
			for _, written := range []string{list, hostlist.Fold(names)} {
				printed, err := cluster.Command("scontrol", "show", "hostnames", written).Output()
				g.Expect(strings.Fields(string(printed)), err).To(ConsistOf(names), written)
			}
		}
	})
}

func TestPrologRecipeDrainsOnlyAFaultyNode(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	g := NewWithT(t)
	logs := t.TempDir()
	// The node's rdmacheck sees a simulated adapter. Its timeout waits however
	// busy the tests are, and its logger writes to a file.
	node := func(name, profile string) fleettest.SlurmNode {
		return fleettest.SlurmNode{Name: name, Setup: fmt.Sprintf(`mount -t tmpfs none /usr/local/bin
			printf '#!/bin/sh\nexec %[1]s exec --on %[2]s -- %[1]s "$@"\n' >/usr/local/bin/rdmacheck
			printf '#!/bin/sh\nshift; exec "$@"\n' >/usr/local/bin/timeout
			printf '#!/bin/sh\ncat >%[3]s\n' >/usr/local/bin/logger
			chmod 755 /usr/local/bin/*`, testkit.Binary(t), profile, filepath.Join(logs, name))}
	}
	cluster := fleettest.NewSlurm(t, "Prolog="+filepath.Join(testkit.Root(t), "docs/recipes/slurm-prolog.sh"),
		node("sound", soundNode), node("bare", "sim:none"), node("faulty", soundNode+"+no-sm"))

	g.Expect(cluster.Command("srun", "--nodelist=sound,bare", "--nodes=2", "true").Run()).To(Succeed())
	g.Expect(cluster.Command("sbatch", "--nodelist=faulty", "--output=/dev/null", "--wrap=true").Run()).To(Succeed())
	drained := func() ([]byte, error) {
		return cluster.Command("sinfo", "--noheader", "--states=drain", "--format=%N").Output()
	}
	g.Eventually(drained, patience, 200*time.Millisecond).Should(BeEquivalentTo("faulty\n"))
	g.Expect(os.ReadFile(filepath.Join(logs, "faulty"))).To(ContainSubstring("fabric.subnet-manager"))
}
