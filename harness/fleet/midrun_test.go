package fleet_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/fleet/fleettest"
	"rdmacheck/harness/testkit"
)

const patience = time.Minute

// stuckFleet has a sound node n1, and a node n2 on which the worker blocks
// while it reads sysfs, as it would if firmware did not answer.
type stuckFleet struct {
	t         *testing.T
	flags     []string
	fifo, tmp string
}

func newStuckFleet(t *testing.T) *stuckFleet {
	testkit.Slow(t)
	f := &stuckFleet{t: t, fifo: filepath.Join(t.TempDir(), "fw_ver"), tmp: t.TempDir()}
	NewWithT(t).Expect(syscall.Mkfifo(f.fifo, 0o600)).To(Succeed())
	stuck := unshared(t, f.tmp)
	stuck.Setup += hide("/sys/class") + "mkdir -p /sys/class/infiniband/stuck0; ln -s " + f.fifo + " /sys/class/infiniband/stuck0/fw_ver"
	cluster := fleettest.NewSSH(t)
	cluster.Add(fleettest.Host{Name: "n1"})
	cluster.Add(named("n2", stuck))
	// One at a time, so that n1 has finished when n2 blocks.
	f.flags = []string{"--on", "ssh:n[1-2]", "--ssh-config", cluster.Config, "--suite", "fabric", "--no-pairs", "--fanout", "1"}
	return f
}

// start returns once the worker on n2 blocks.
func (f *stuckFleet) start() (coordinator *os.Process, finish func() testkit.Finished) {
	g := NewWithT(f.t)
	out := f.t.TempDir()
	command := exec.CommandContext(f.t.Context(), testkit.Binary(f.t), append([]string{"run", "--out", out}, f.flags...)...)
	g.Expect(command.Start()).To(Succeed())
	g.Eventually(func() error {
		writer, err := os.OpenFile(f.fifo, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		if err == nil {
			f.t.Cleanup(func() { _ = writer.Close() })
		}
		return err
	}, patience, 50*time.Millisecond).Should(Succeed())
	return command.Process, func() testkit.Finished {
		_ = command.Wait() // The status is in ProcessState.
		return fleettest.Finished(f.t, out, testkit.Output{Status: command.ProcessState.ExitCode()})
	}
}

// processes lists those that run n2's copy of rdmacheck.
func (f *stuckFleet) processes() []int {
	var found []int
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range lines {
		line, _ := os.ReadFile(path)
		if bytes.HasPrefix(line, []byte(f.tmp+"/")) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			found = append(found, pid)
		}
	}
	return found
}

func (f *stuckFleet) expectTidy() {
	g := NewWithT(f.t)
	g.Eventually(f.processes, patience, 50*time.Millisecond).Should(BeEmpty())
	g.Eventually(os.ReadDir, patience, 50*time.Millisecond).WithArguments(f.tmp).Should(BeEmpty())
}

func (f *stuckFleet) expectOnlyN2Lost(run testkit.Finished, cause string) {
	g := NewWithT(f.t)
	g.Expect(outline(run, "machine.available")).To(ConsistOf(MatchRegexp("^n2 error .*" + cause)))
	g.Expect(outline(run, "fabric.memlock")).To(ConsistOf(And(HavePrefix("n1 "), Not(HavePrefix("n1 error")))))
	f.expectTidy()
}

func TestNodeDiesMidRun(t *testing.T) {
	t.Parallel()
	fleet := newStuckFleet(t)
	_, finish := fleet.start()
	for _, pid := range fleet.processes() {
		NewWithT(t).Expect(syscall.Kill(pid, syscall.SIGKILL)).To(Succeed())
	}
	fleet.expectOnlyN2Lost(finish(), "lost the node")
}

func TestNodeOverrunsItsDeadline(t *testing.T) {
	t.Parallel()
	fleet := newStuckFleet(t)
	run := testkit.Run(t, append(fleet.flags, "--node-timeout", "15s")...)
	fleet.expectOnlyN2Lost(run, "longer than 15s; --node-timeout")
}

func TestInterruptKeepsResultsAndTidiesNodes(t *testing.T) {
	t.Parallel()
	fleet := newStuckFleet(t)
	coordinator, finish := fleet.start()
	NewWithT(t).Expect(coordinator.Signal(os.Interrupt)).To(Succeed())
	run := finish()
	NewWithT(t).Expect(run.Report.Interrupted).To(BeTrue())
	fleet.expectOnlyN2Lost(run, "interrupted")
}

func TestKilledCoordinatorLeavesNothingOnNodes(t *testing.T) {
	t.Parallel()
	fleet := newStuckFleet(t)
	coordinator, _ := fleet.start()
	NewWithT(t).Expect(coordinator.Kill()).To(Succeed())
	_, _ = coordinator.Wait()
	fleet.expectTidy()
}
