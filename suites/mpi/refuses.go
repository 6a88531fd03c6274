package mpi

import (
	"context"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/mpi"
	probe "rdmacheck/harness/probe/mpi"
	"rdmacheck/harness/spec"
)

// refusalLimit leaves room for the seconds that Open MPI sleeps while it aborts.
const refusalLimit = 8 * time.Second

// checkRefuses forces each component that the MPI has onto hardware that it cannot drive.
func (s *subject) checkRefuses() {
	if !s.env.Selected(Refuses) {
		return
	}
	if reason := s.cannotPlace(mpi.OneProcess); reason != "" {
		s.env.NotApplicable(s.named(""), reason, Refuses)
		return
	}
	forced := 0
	for _, name := range s.installed.Forceable(s.site.Table) {
		if len(s.site.Table.Matches(name, s.site.Hardware)) == 0 {
			s.checkRefusal(name)
			forced++
		}
	}
	if forced == 0 {
		s.env.NotApplicable(s.named(""), "every component of this MPI suits the hardware", Refuses)
	}
}

func (s *subject) checkRefusal(component string) {
	job := s.forcedJob(component)
	forced := s.whenPresent(job).Prefetch()
	s.check(Refuses, job.Config(), func(c *spec.Check) {
		run := present(c, job, forced.Get(c))
		c.Observe("component", component)
		c.Observe("outcome", run.Outcome)
		situation := "with " + job.Forcing() + ", though " + s.site.Table.WhyNot(component, s.site.Hardware) + ","
		if !run.Broke() {
			c.Failf("%s the job went on through %s", situation, strings.Join(understood(c, run).Names(), ", "))
		}
		c.Expect(run.Outcome).To(BeElementOf(mpi.Aborted, mpi.Wrong), "%s the job %s.%s", situation, run.Problem, said(run))
		c.Expect(run.Output).NotTo(BeEmpty(), "%s the job %s and did not say why", situation, run.Problem)
		c.Expect(run.Stall).To(BeNumerically("<", refusalLimit), "%s the job slept for about %.0f s before it %s", situation, run.Stall.Seconds(), run.Problem)
		c.Passf("the job %s.%s", run.Problem, said(run))
	})
}

// forcedJob has as few ranks as will make the component work.
func (s *subject) forcedJob(component string) mpi.Job {
	job := mpi.Job{MPI: s.installed, Unmasked: true, Force: component, Placement: mpi.OneProcess}
	if strings.HasPrefix(component, "btl/") {
		job.Placement = mpi.OneHost
	}
	return job
}

// inventory is a job in which the MPI loads all its components.
func (s *subject) inventory() *spec.Observation[*mpi.Run] {
	return s.configs[len(s.configs)-1].scenarios[0].run
}

// whenPresent observes a forced job, or nil if the MPI is known to lack the component.
func (s *subject) whenPresent(job mpi.Job) *spec.Observation[*mpi.Run] {
	return observe(s, job.String(), func(ctx context.Context, log *spec.Log) (*mpi.Run, error) {
		all, err := s.inventory().Await(log)
		if err == nil {
			err = notUnderstood(all)
		}
		if err != nil || all.Complete && !slices.Contains(all.Loaded, job.Force) {
			return nil, err
		}
		return s.site.Run(ctx, log, job)
	})
}

// present ends the check if the MPI lacks the component that a job forces.
func present(c *spec.Check, job mpi.Job, run *mpi.Run) *mpi.Run {
	// A component that crashes while it is being loaded is not listed either.
	if run == nil || job.Force != "" && run.Outcome == mpi.Aborted && run.Reached == probe.Started && !slices.Contains(run.Loaded, job.Force) {
		c.NotApplicablef("this MPI did not load %s", job.Force)
	}
	return placed(c, run)
}
