package mpi

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/mpi"
	"rdmacheck/harness/spec"
)

func (s *subject) checkUsesRDMA() {
	reason := s.cannotUseAdapter()
	if reason == "" && !s.env.Offers.DataPath {
		reason = "data path not simulated"
	}
	if reason != "" {
		s.env.NotApplicable(s.named(""), reason, UsesRDMA)
		return
	}
	for _, carrier := range s.installed.Carriers() {
		job := mpi.Job{MPI: s.installed, Placement: mpi.TwoHosts, Unmasked: true, Force: carrier}
		matches := s.site.Table.Matches(carrier, s.site.Hardware)
		if len(matches) == 0 {
			s.env.NotApplicable(s.named(job.Config()), carrier+" has no transport for this hardware: "+s.site.Table.WhyNot(carrier, s.site.Hardware), UsesRDMA)
			continue
		}
		job.Through = &matches[0]
		s.checkCounters(job, "with "+job.Forcing())
	}
	if s.policy.RequireRDMA {
		s.checkCounters(mpi.Job{MPI: s.installed, Placement: mpi.TwoHosts}, "the policy requires RDMA, but as shipped")
	}
}

func (s *subject) checkCounters(job mpi.Job, asked string) {
	var traffic mpi.Traffic
	counted := observe(s, job.String()+", counted", func(ctx context.Context, log *spec.Log) (run *mpi.Run, err error) {
		run, traffic, err = s.site.Count(ctx, log, job)
		return run, err
	})
	s.check(UsesRDMA, job.Config(), func(c *spec.Check) {
		run := present(c, job, counted.Get(c))
		if run.Broke() {
			c.Observe("outcome", run.Outcome)
			c.Failf("%s the job %s.%s", asked, run.Problem, said(run))
		}
		c.Observe("selected", run.Names())
		selected := strings.Join(run.Names(), ", ")
		logsRDMA := len(s.ofKind(run.Names(), mpi.Adapter))+len(s.undecidable(run)) > 0 || !run.Complete
		isHardware := func(port mpi.Port) bool { return port.Adapter.Driver != "" }
		switch {
		case !logsRDMA:
			// Other programs may have moved the counters.
			c.Failf("%s the job fell back to %s, and sent nothing through %s", asked, selected, list(s.usableAdapters()))
		case len(traffic.Counted) == 0:
			c.NotApplicablef("the job selected %s, but the adapter has no counter to prove it", selected)
		case !traffic.Carried && s.env.Peer == nil && slices.ContainsFunc(traffic.Counted, isHardware):
			c.NotApplicablef("the job selected %s, but an adapter need not count traffic within one node; test on two", selected)
		}
		c.Expect(traffic.Carried).To(BeTrue(), "%s the job selected %s, but the adapter's counters do not show its traffic", asked, selected)
		c.Passf("the adapter's counters show the traffic of %s", selected)
	})
}
