package mpi

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/machine"
	probe "rdmacheck/harness/probe/mpi"
)

func startWatch(t *testing.T, offers machine.Offers, nodes int) *watch {
	site, err := NewSite(t.Context(), make([]machine.Node, 1), offers, connectX(), builtinTable())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	w := newWatch(site, Job{MPI: installed("MPICH", ""), Placement: TwoHosts}, nodes)
	w.reach(probe.Started)
	return w
}

func (w *watch) reach(stage probe.Stage) {
	for rank := range w.ranks {
		w.see(0, probe.Event{Rank: rank, Progress: &probe.Progress{Stage: stage}})
	}
}

func clock(asleep, cpu int) probe.Event {
	return probe.Event{Rank: probe.Launcher, Clock: &probe.Clock{Asleep: time.Duration(asleep) * time.Second, CPU: time.Duration(cpu) * time.Second}}
}

func TestHangs(t *testing.T) {
	g := NewWithT(t)
	for _, used := range []probe.Event{clock(40, 0), clock(0, 10)} {
		w := startWatch(t, machine.Offers{DataPath: true}, 1)
		g.Expect(w.see(0, clock(16, 9))).To(BeTrue())
		g.Expect(w.see(0, used)).To(BeFalse())
		g.Expect(w.conclude().Problem).To(Equal("hung in MPI_Init"))
	}
	slow := startWatch(t, machine.Offers{DataPath: true, Slow: true}, 1)
	g.Expect(slow.see(0, clock(0, 100))).To(BeTrue())
}

func TestLostMessageIsFoundSoonerOnAPrivateNetwork(t *testing.T) {
	for _, isolated := range []bool{false, true} {
		w := startWatch(t, machine.Offers{DataPath: true, Isolated: isolated}, 1)
		w.reach(probe.Initialised)
		waited := &probe.Progress{Stage: probe.Initialised, Waited: lostMessage}
		NewWithT(t).Expect(w.see(0, probe.Event{Rank: 0, Progress: waited})).To(BeTrue(), "its peer may be slow")
		NewWithT(t).Expect(w.see(0, probe.Event{Rank: 1, Progress: waited})).To(Equal(!isolated))
	}
}

func TestWaitingForASlowNodeIsNoStall(t *testing.T) {
	w := startWatch(t, machine.Offers{DataPath: true}, 2)
	w.see(0, clock(9, 0))
	w.see(1, clock(0, 3))
	NewWithT(t).Expect(w.conclude().Stalled()).To(BeFalse())
	w.see(1, clock(3, 3))
	NewWithT(t).Expect(w.conclude().Stalled()).To(BeTrue())
}

func TestJobEndsAtItsSelectionWithoutADataPath(t *testing.T) {
	g := NewWithT(t)
	g.Expect(startWatch(t, machine.Offers{DataPath: true}, 1).see(0, probe.Event{Output: newUCX})).To(BeTrue())

	w := startWatch(t, machine.Offers{}, 1)
	g.Expect(w.see(0, probe.Event{Output: newUCX})).To(BeFalse())
	w.see(0, probe.Event{Output: ucxError})
	run := w.conclude()
	g.Expect(run.Outcome).To(Equal(Stopped))
	g.Expect(run.Output).To(BeEmpty(), "what follows the end is chance")
}

func TestRankThatDiesForWantOfADataPathDoesNotSpoilTheSelection(t *testing.T) {
	g := NewWithT(t)
	w := startWatch(t, machine.Offers{}, 1)
	w.see(0, probe.Event{Rank: probe.Launcher, Output: "a warning"})
	w.see(0, probe.Event{Rank: 1, Output: newUCX})
	w.see(0, probe.Event{Rank: 1, Gone: true})
	w.see(0, probe.Event{Rank: probe.Launcher, Output: "a rank has died"})
	g.Expect(w.see(0, probe.Event{Rank: 0, Output: newUCX})).To(BeFalse())
	run := w.conclude()
	g.Expect(run.Outcome).To(Equal(Stopped))
	g.Expect(run.Output).To(Equal([]Line{{Text: "a warning", FromLauncher: true}}))

	w = startWatch(t, machine.Offers{}, 1)
	w.see(0, probe.Event{Rank: 1, Gone: true})
	g.Expect(w.see(0, probe.Event{Rank: 0, Output: newUCX})).To(BeTrue(), "a death before the selection is the job's outcome")
}

func TestStoppedJobsCallToItsPeerIsLeftOut(t *testing.T) {
	setUp := machine.VerbsCall{Adapter: "mlx5_0", Command: "CREATE_FLOW", Unknown: true}
	calls := []machine.VerbsCall{setUp, {Adapter: "rdma_cm", Command: "RESOLVE_IP", Unknown: true}}
	for outcome, want := range map[Outcome][]machine.VerbsCall{Stopped: {setUp}, Aborted: calls} {
		run := Run{Outcome: outcome}
		run.keepVerbs(calls)
		NewWithT(t).Expect(run.Verbs).To(Equal(want), "%s", outcome)
	}
}

func TestEndlessOutputIsBounded(t *testing.T) {
	w := startWatch(t, machine.Offers{DataPath: true}, 1)
	for i := range 3 * maxOutput {
		w.see(0, probe.Event{Output: fmt.Sprintf("libfabric provider: p%d", i)})
	}
	run := w.conclude()
	NewWithT(t).Expect(len(run.Chosen)).To(BeNumerically("<=", maxComponents+1))
	NewWithT(t).Expect(run.Output).To(HaveLen(maxOutput))
}
