package mpi

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	probe "rdmacheck/harness/probe/mpi"
)

// maxOutput is how many lines of a job's output are kept.
const maxOutput = 1000

// lostMessage is how long ranks wait for each other on a private network, where nothing can delay a packet.
const lostMessage = 4 * time.Second

// watch follows the events of one job, and says when it should be ended.
type watch struct {
	site     *Site
	job      Job
	ranks    []*rankState
	launcher []Line
	// beforeFailure is how many of the launcher's lines came while no rank had failed.
	beforeFailure int
	end           *probe.End
	// clocks has one for each node, and so have the readings at the latest progress and the latest line.
	clocks, atProgress, atLine []probe.Clock
	stall                      time.Duration
	stallSuspect               string
	// ended is why the job is being ended. What it does after that is ignored.
	ended Outcome
}

type rankState struct {
	log      logReader
	stage    probe.Stage
	failure  string
	size     int
	memlock  uint64
	handlers []probe.Handler
	waited   time.Duration
	gone     bool
	output   []Line
	// stranded means that it has selected an adapter that moves no packets, and may die of that.
	stranded bool
}

func (r *rankState) failed() bool { return r.failure != "" || r.gone && r.stage < probe.Finalised }

func newWatch(site *Site, job Job, nodes int) *watch {
	w := &watch{site: site, job: job}
	for range job.Placement.Ranks() {
		w.ranks = append(w.ranks, &rankState{log: job.MPI.newReader(job.MPI)})
	}
	w.clocks = make([]probe.Clock, nodes)
	w.atProgress, w.atLine = slices.Clone(w.clocks), slices.Clone(w.clocks)
	return w
}

// see takes an event from a node, and reports whether the job should go on.
func (w *watch) see(node int, event probe.Event) bool {
	switch {
	case event.Rank == probe.Launcher && event.Output != "":
		// A launcher prints on behalf of ranks, and so a little after them.
		if len(w.launcher) < maxOutput {
			w.launcher = append(w.launcher, Line{Text: event.Output, FromLauncher: true})
		}
		if !w.failing() {
			w.beforeFailure = len(w.launcher)
		}
	case w.ended != "":
	case event.Clock != nil:
		w.tick(node, *event.Clock)
	case event.End != nil && node == 0:
		w.end = event.End
	case event.Rank >= 0 && event.Rank < len(w.ranks):
		w.hear(w.ranks[event.Rank], event)
	}
	return w.ended == ""
}

func (w *watch) hear(rank *rankState, event probe.Event) {
	copy(w.atLine, w.clocks)
	selection := rank.log.selection()
	switch {
	case event.Gone:
		rank.gone = true
	case event.Progress != nil && event.Progress.Waited > 0:
		rank.waited = event.Progress.Waited
		w.wait()
	case event.Progress != nil:
		rank.advance(*event.Progress)
		copy(w.atProgress, w.clocks)
	case !selection.full() && rank.log.read(event.Output):
	case len(rank.output) < maxOutput:
		rank.output = append(rank.output, Line{Text: event.Output, Suspect: selection.AtWork})
	}
	rank.stranded = rank.stranded || !rank.failed() && selection.Complete && w.needsDataPath(selection)
	failedEarlier := func(rank *rankState) bool { return rank.failed() && !rank.stranded }
	if w.ranks[0].stranded && !slices.ContainsFunc(w.ranks, failedEarlier) {
		w.ended = Stopped
	}
}

func (r *rankState) advance(progress probe.Progress) {
	r.stage, r.failure, r.waited = progress.Stage, progress.Failure, 0
	r.size, r.memlock = cmp.Or(progress.Size, r.size), cmp.Or(progress.Memlock, r.memlock)
	r.handlers = append(r.handlers, progress.Handlers...)
}

// needsDataPath reports whether a component has rightly taken an adapter that moves no packets.
func (w *watch) needsDataPath(selection *Selection) bool {
	return !w.site.Offers.DataPath && slices.ContainsFunc(selection.Chosen, func(choice Choice) bool {
		driver := w.site.Table.Find(choice.Component)
		// A BTL built on UCX or libfabric does not name its transport, and is only for RDMA.
		framework, _ := splitName(driver.Name)
		drives := driver.Kind == Adapter || framework == "btl" && driver.Kind == Carrier
		return drives && len(w.site.Table.Matches(driver.Name, w.site.Hardware)) > 0
	})
}

// mayNeedDataPath is the same for components of which the table cannot tell.
func (w *watch) mayNeedDataPath() bool {
	usable := slices.ContainsFunc(Ports(w.site.Hardware), func(port Port) bool { return port.Fault() == "" })
	return !w.site.Offers.DataPath && usable && slices.ContainsFunc(w.ranks[0].log.selection().Chosen, func(choice Choice) bool {
		component := w.site.Table.Find(choice.Component)
		framework, _ := splitName(component.Name)
		return component.Kind == "" || framework == "libfabric" && component.Kind == Carrier
	})
}

func (w *watch) failing() bool { return slices.ContainsFunc(w.ranks, (*rankState).failed) }

// since is the least that any node has used: a node that waits for a slower one has not stalled.
func (w *watch) since(earlier []probe.Clock) probe.Clock {
	least := w.clocks[0].Since(earlier[0])
	for node, clock := range w.clocks {
		used := clock.Since(earlier[node])
		least = probe.Clock{Asleep: min(least.Asleep, used.Asleep), CPU: min(least.CPU, used.CPU)}
	}
	return least
}

func (w *watch) tick(node int, clock probe.Clock) {
	w.clocks[node] = clock
	first, silence := w.ranks[0], w.since(w.atLine)
	if first.stage == probe.Started && !w.failing() && silence.Asleep > w.stall {
		w.stall, w.stallSuspect = silence.Asleep, first.log.selection().AtWork
	}
	idle := w.since(w.atProgress)
	if len(w.clocks) > 1 {
		// One node may sleep while the other spins.
		idle.CPU = max(w.clocks[0].CPU-w.atProgress[0].CPU, w.clocks[1].CPU-w.atProgress[1].CPU)
	}
	hung := idle.Asleep >= w.site.Patience.Asleep || idle.CPU >= w.site.Patience.CPU
	switch {
	case hung && w.mayNeedDataPath() && !w.failing():
		w.ended = Stopped
	case w.job.untilStall && w.stall >= StallLimit:
		w.ended = Stopped
	case hung:
		w.ended = Hung
	}
}

// wait judges the time for which all ranks have waited for their first message.
func (w *watch) wait() {
	waited := slices.MinFunc(w.ranks, func(a, b *rankState) int { return cmp.Compare(a.waited, b.waited) }).waited
	allowed := w.site.Patience.Asleep
	if w.site.Offers.Isolated && w.job.Force == "" {
		allowed = lostMessage
	}
	switch {
	case w.failing():
	case w.mayNeedDataPath() && waited > 0:
		w.ended = Stopped
	case waited >= allowed:
		w.ended = Hung
	}
}

func (w *watch) conclude() *Run {
	run := &Run{Job: w.job, Reached: probe.Finalised, Stall: w.stall, StallSuspect: w.stallSuspect}
	ranks, launcher := w.ranks, w.launcher
	if w.ended == Stopped {
		// How far the others had got is chance.
		ranks, launcher = ranks[:1], launcher[:w.beforeFailure]
	}
	for _, rank := range ranks {
		run.Reached = min(run.Reached, rank.stage)
		run.Memlock = cmp.Or(run.Memlock, rank.memlock)
		run.Handlers = appendNew(run.Handlers, rank.handlers...)
		run.Output = append(run.Output, rank.output...)
		run.merge(rank.log.selection())
		run.AtWork = cmp.Or(run.AtWork, rank.log.selection().AtWork)
	}
	run.Output = append(run.Output, launcher...)
	run.Outcome, run.Problem = w.outcome(run)
	return run
}

var steps = map[probe.Stage]string{
	probe.NotStarted:  "before its ranks started",
	probe.Started:     "in MPI_Init",
	probe.Initialised: "while passing messages",
	probe.Exchanged:   "in fork",
	probe.Forked:      "in MPI_Finalize",
	probe.Finalised:   "after MPI_Finalize",
}

func (w *watch) outcome(run *Run) (Outcome, string) {
	for _, rank := range w.ranks {
		if rank.size != 0 && rank.size != len(w.ranks) {
			return Wrong, fmt.Sprintf("has a world of %d where %d ranks were asked for", rank.size, len(w.ranks))
		}
	}
	step := steps[run.Reached]
	if run.Reached == probe.Exchanged && w.job.Placement != OneProcess {
		step = steps[probe.Forked]
	}
	failed := slices.IndexFunc(w.ranks, func(rank *rankState) bool { return rank.failure != "" })
	switch {
	case w.ended == Stopped:
		return Stopped, ""
	case run.Reached == probe.NotStarted && run.Mentions(probe.NoSecondHost):
		return NoSecondHost, ""
	case failed >= 0:
		return Wrong, fmt.Sprintf("failed %s: %s", steps[w.ranks[failed].stage], w.ranks[failed].failure)
	case w.ended == Hung || w.end == nil:
		return Hung, "hung " + step
	case w.end.Code == 0 && run.Reached == probe.Finalised:
		return Finished, ""
	}
	if signal := fatalSignal(*w.end, w.launcher); signal != 0 {
		return Crashed, fmt.Sprintf("crashed with %s %s", unix.SignalName(signal), step)
	}
	return Aborted, "aborted " + step
}

var reportedSignal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bsignal:? (\d+)`) })

// fatalSignal is the fault that killed a rank. Launchers name it, and the signals with which they end the others.
func fatalSignal(end probe.End, launcher []Line) syscall.Signal {
	signals := []syscall.Signal{end.Signal, syscall.Signal(end.Code - 128)}
	for _, line := range launcher {
		if groups := reportedSignal().FindStringSubmatch(strings.TrimSpace(line.Text)); groups != nil {
			number, _ := strconv.Atoi(groups[1]) // A number too large is no signal.
			signals = append(signals, syscall.Signal(number))
		}
	}
	faults := []syscall.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE, unix.SIGABRT}
	if i := slices.IndexFunc(signals, func(signal syscall.Signal) bool { return slices.Contains(faults, signal) }); i >= 0 {
		return signals[i]
	}
	return 0
}
