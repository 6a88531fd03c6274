package mpi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/mpi"
	probe "rdmacheck/harness/probe/mpi"
	"rdmacheck/harness/spec"
)

// fault is why a job broke.
type fault struct {
	mpi.Blame
	// excuse is set when the simulation may be to blame and not the stack.
	excuse string
	// misfit is set when a culprit should have declined, and says why.
	misfit string
	// trespass is set for a job that did not break, in which a component set up a foreign adapter.
	trespass string
}

// broke leaves out a failure in fork, which has a requirement of its own.
func broke(run *mpi.Run) bool { return run.Broke() && !brokeInFork(run) }

func brokeInFork(run *mpi.Run) bool {
	return run.Broke() && run.Placement == mpi.OneProcess && run.Reached == probe.Exchanged
}

func (s *subject) diagnose(ctx context.Context, log *spec.Log, run *mpi.Run) (fault, error) {
	if !broke(run) {
		return s.findTrespass(ctx, log, run)
	}
	symptom := mpi.Symptom{Shows: broke, Suspects: []string{run.AtWork}}
	blame, err := s.site.Blame(ctx, log, run, symptom)
	if err != nil {
		return fault{}, err
	}
	if len(blame.Culprits) == 1 {
		finer, err := s.site.BlameTransports(ctx, log, run, symptom, blame.Culprits[0])
		if err != nil {
			return fault{}, err
		}
		if len(finer.Culprits) > 0 {
			blame = finer
		}
	}
	found := fault{Blame: blame, excuse: s.excuse(run, blame)}
	for _, culprit := range blame.Culprits {
		if found.excuse == "" {
			found.misfit = cmp.Or(found.misfit, s.misfit(run, culprit))
		}
	}
	return found, nil
}

// misfit says why a component that broke a job should have declined. It is
// empty if the component suits the hardware and broke the job later on.
func (s *subject) misfit(run *mpi.Run, component string) string {
	switch {
	case len(s.site.Table.Drivers(component)) == 0:
		return "the component table does not say what it drives, so it is judged by what it did"
	case len(s.site.Table.Matches(component, s.site.Hardware)) == 0:
		return s.site.Table.WhyNot(component, s.site.Hardware)
	case run.Outcome == mpi.Aborted && run.Reached == probe.Started:
		return cmp.Or(refusal(run), "it could not set up the adapter")
	default:
		return ""
	}
}

// refusal names a queue that a simulated adapter does not support, as its profile says.
func refusal(run *mpi.Run) string {
	for _, call := range run.Verbs {
		if call.Errno != 0 && !call.Unknown && (strings.HasPrefix(call.Command, "CREATE_") || call.Command == "REG_MR") {
			return fmt.Sprintf("%s answers %s with %q", call.Adapter, call.Command, call.Errno.Error())
		}
	}
	return ""
}

// excuse says why a symptom that was traced to components may come from the
// simulation or from rdmacheck. It is empty if the stack is to blame.
func (s *subject) excuse(run *mpi.Run, blame mpi.Blame) string {
	if !run.Broke() && run.Mentions("is not bound") {
		return "that comes of rdmacheck's leaving ranks unbound, so that jobs can overlap"
	}
	if s.env.Offers.DataPath {
		return ""
	}
	for _, culprit := range blame.Culprits {
		matches := s.site.Table.Matches(culprit, s.site.Hardware)
		// An error that it reports is its answer to the adapter's. A crash or a wait may come of memory that no adapter fills.
		stuck := run.Broke() && (run.Outcome != mpi.Aborted || run.Reached > probe.Started)
		if len(matches) > 0 && (stuck || matches[0].Driver.Device != "") {
			return fmt.Sprintf("%s suits %s, and needs more of it than is simulated", culprit, matches[0].Port.Adapter.Name)
		}
	}
	if call := unsimulatedCall(run, blame.Cured); call != "" {
		return "it needed " + call + ", which is not simulated"
	}
	return ""
}

// unsimulatedCall names a command that the simulator could not answer, unless a sound run met the same.
func unsimulatedCall(run, sound *mpi.Run) string {
	for _, call := range run.Verbs {
		same := func(other machine.VerbsCall) bool { return other.Unknown && other.Command == call.Command }
		if call.Unknown && (sound == nil || !slices.ContainsFunc(sound.Verbs, same)) {
			return call.Command + " of " + call.Adapter
		}
	}
	return ""
}

// accuse records the culprits, and the setting that was seen to work round them.
func accuse(c *spec.Check, job mpi.Job, culprits []string) {
	if len(culprits) == 0 {
		return
	}
	workaround := job.Workaround(culprits)
	c.Observe("component", strings.Join(culprits, ","))
	c.Observe("workaround", workaround)
	c.Remedyf("Set %s on such nodes, and report the fault to the maintainers of %s.", workaround, list(culprits))
}

// cure completes a message with the culprits and the setting that works round them.
func cure(job mpi.Job, culprits []string) string {
	if len(culprits) == 0 {
		return "Leaving out components does not help."
	}
	return fmt.Sprintf("The culprit is %s; %s works round it.", list(culprits), job.Workaround(culprits))
}

// said completes a message with what the job printed.
func said(run *mpi.Run) string {
	text := ""
	if quote := run.Quote(); quote != "" {
		text = fmt.Sprintf(" It printed: %q.", quote)
	}
	// Registering a job's buffers takes megabytes.
	if run.Memlock > 0 && run.Memlock < 1<<20 {
		text += fmt.Sprintf(" Ranks may lock only %d bytes of memory (ulimit -l).", run.Memlock)
	}
	return text
}

func list(names []string) string { return strings.Join(names, " and ") }
