package mpi

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/mpi"
	"rdmacheck/harness/spec"
)

func (s *subject) checkMixedPolicy(each *config) {
	var families []string
	for _, adapter := range s.site.Hardware.Adapters {
		families = append(families, adapter.Family)
	}
	wanted := s.policy.MixedNodes
	reason := s.cannotUseAdapter()
	switch {
	case len(sortedSet(families)) < 2:
		reason = "the node does not have adapters of several families"
	case wanted.Rule == mpi.AnyChoice:
		reason = "the site has no rule for mixed nodes, so any choice that works is accepted; --policy gives one"
	}
	if reason != "" {
		s.env.NotApplicable(s.named(each.name), reason, MixedPolicy)
		return
	}
	wide := early(s, MixedPolicy, each.widest().run)
	s.check(MixedPolicy, each.name, func(c *spec.Check) {
		run := understood(c, wide.Get(c))
		if run.Broke() {
			c.NotApplicablef("the job %s; see %s", run.Problem, Starts.ID)
		}
		c.Observe("selected", run.Names())
		if unsure := s.undecidable(run); len(unsure) > 0 {
			c.Errorf("selected %s, which has no row in the component table to say what it drives; add one to the policy", list(unsure))
		}
		if wanted.Rule == mpi.Decline {
			s.expectDeclined(c, run)
		} else {
			s.expectUsed(c, run, wanted.Families)
		}
		c.Passf("selected %s", strings.Join(run.Names(), ", "))
	})
}

func (s *subject) expectDeclined(c *spec.Check, run *mpi.Run) {
	partial := slices.DeleteFunc(s.ofKind(run.Names(), mpi.Adapter), func(name string) bool {
		component := s.site.Table.Find(name)
		return !slices.ContainsFunc(mpi.Ports(s.site.Hardware), func(port mpi.Port) bool { return !component.MadeFor(port) })
	})
	accuse(c, run.Job, partial)
	c.Expect(partial).To(BeEmpty(), "%s was selected, but the policy wants a component that drives only some of the adapters to decline", list(partial))
}

func (s *subject) expectUsed(c *spec.Check, run *mpi.Run, families []string) {
	var right, wrong []string
	for _, port := range s.portsInUse(run) {
		if slices.Contains(families, port.Adapter.Family) {
			right = append(right, port.Adapter.Name)
		} else {
			wrong = append(wrong, port.Adapter.Name)
		}
	}
	wanted := strings.Join(families, " or ")
	c.Expect(wrong).To(BeEmpty(), "the job uses %s, but the policy allows only %s", list(sortedSet(wrong)), wanted)
	c.Expect(right).NotTo(BeEmpty(), "the job uses no adapter, but the policy asks for %s", wanted)
}

// portsInUse takes a component whose log names no device to use all that it can.
func (s *subject) portsInUse(run *mpi.Run) []mpi.Port {
	var ports []mpi.Port
	for _, choice := range run.Chosen {
		if s.site.Table.Find(choice.Component).Kind != mpi.Adapter {
			continue
		}
		for _, match := range s.site.Table.Matches(choice.Component, s.site.Hardware) {
			if choice.Device == "" || choice.Uses(match.Port) {
				ports = append(ports, match.Port)
			}
		}
	}
	return ports
}
