package mpi

import (
	"strings"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/mpi"
	"rdmacheck/harness/spec"
)

func (s *subject) checkStarts(each *scenario) {
	early(s, Starts, each.fault)
	s.check(Starts, each.job.String(), func(c *spec.Check) {
		run, found := placed(c, each.run.Get(c)), each.fault.Get(c)
		switch {
		case run.Outcome == mpi.Stopped:
			c.Observe("selected", run.Names())
			c.NotApplicablef("data path not simulated: the job was ended once it had selected %s", strings.Join(run.Names(), ", "))
		case brokeInFork(run):
			c.NotApplicablef("the job %s; see %s", run.Problem, Forks.ID)
		case found.excuse != "":
			c.NotApplicablef("the job %s, but %s", run.Problem, found.excuse)
		case run.Broke():
			c.Observe("outcome", run.Outcome)
			accuse(c, run.Job, found.Culprits)
		default:
			c.Observe("selected", run.Names())
			c.Passf("the job ran to its end")
		}
		c.Expect(run.Outcome).To(Equal(mpi.Finished), "the job %s. %s%s", run.Problem, cure(run.Job, found.Culprits), said(run))
	})
}
