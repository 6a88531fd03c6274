package mpi

import (
	"context"
	"slices"
	"strings"

	"rdmacheck/harness/mpi"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

// manner is a way in which a component can misbehave while it declines.
type manner struct {
	requirement requirement.Requirement
	// applies picks the runs that can show it.
	applies func(*mpi.Run) bool
	// trace looks for it in a run. It returns nil if the run is well behaved.
	trace func(context.Context, *spec.Log, *mpi.Run) (*offence, error)
	// clean is the message of a pass.
	clean string
}

// offence is misbehaviour in a run.
type offence struct {
	run *mpi.Run
	mpi.Blame
	// what completes "the job ...".
	what string
	// certain means that it comes from a declining component, even if no rerun could show which.
	certain bool
	// owners are named by the table, where no rerun was needed.
	owners   []string
	observed map[string]any
}

// findings are the offences of all the placements of a config.
type findings struct {
	judged   int
	offences []*offence
}

func (s *subject) checkManner(each *config, m manner) {
	observed := early(s, m.requirement, observe(s, each.name+", "+m.requirement.ID, func(ctx context.Context, log *spec.Log) (findings, error) {
		return s.search(ctx, log, each, m)
	}))
	s.check(m.requirement, each.name, func(c *spec.Check) {
		found := observed.Get(c)
		if found.judged == 0 {
			c.NotApplicablef("no job got far enough to show this: each broke or needed a data path; see %s", Starts.ID)
		}
		c.Passf("%s", m.clean)
		for _, each := range found.offences {
			if s.guilty(each) {
				s.convict(c, each)
			}
		}
		for _, each := range found.offences {
			if excuse := s.excuse(each.run, each.Blame); excuse != "" {
				c.NotApplicablef("the job %s, but %s", each.what, excuse)
			}
			c.Passf("the job %s, but not because a component declined", each.what)
		}
	})
}

// search stops at the first offence that decides the check, since each costs reruns.
func (s *subject) search(ctx context.Context, log *spec.Log, each *config, m manner) (findings, error) {
	runs, err := each.runs(log)
	if err != nil {
		return findings{}, err
	}
	var found findings
	for _, run := range runs {
		if err := notUnderstood(run); err != nil {
			return findings{}, err
		}
		if !m.applies(run) {
			continue
		}
		found.judged++
		traced, err := m.trace(ctx, log, run)
		if err != nil {
			return findings{}, err
		}
		if traced == nil {
			continue
		}
		traced.run = run
		if found.offences = append(found.offences, traced); s.guilty(traced) || s.excuse(run, traced.Blame) != "" {
			break
		}
	}
	return found, nil
}

func (s *subject) guilty(traced *offence) bool {
	if len(traced.Culprits) == 0 {
		return traced.certain && (len(traced.owners) > 0 || s.excuse(traced.run, traced.Blame) == "")
	}
	declined := slices.ContainsFunc(traced.Culprits, func(culprit string) bool { return !traced.run.Accepted(culprit) })
	return declined && s.excuse(traced.run, traced.Blame) == ""
}

func (s *subject) convict(c *spec.Check, traced *offence) {
	for name, value := range traced.observed {
		c.Observe(name, value)
	}
	if len(traced.owners) > 0 {
		c.Observe("component", strings.Join(traced.owners, ","))
		c.Failf("the job %s, though %s declined.", traced.what, list(traced.owners))
	}
	accuse(c, traced.run.Job, traced.Culprits)
	c.Failf("the job %s. %s", traced.what, cure(traced.run.Job, traced.Culprits))
}
