package mpi

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/mpi"
	"rdmacheck/harness/spec"
)

func (s *subject) checkDeclines(within *config, each *scenario) {
	early(s, Declines, each.fault)
	s.check(Declines, each.job.String(), func(c *spec.Check) {
		if each == within.widest() {
			s.tabulate(c, within)
		}
		run, found := understood(c, each.run.Get(c)), each.fault.Get(c)
		if found.misfit != "" {
			accuse(c, run.Job, found.Culprits)
			c.Failf("%s did not decline, and the job %s: %s. %s works round it.%s",
				list(found.Culprits), run.Problem, found.misfit, run.Workaround(found.Culprits), said(run))
		}
		if found.trespass != "" {
			accuse(c, run.Job, found.Culprits)
			c.Failf("%s. %s keeps it out.", found.trespass, run.Workaround(found.Culprits))
		}
		claimers, reasons := s.falseClaims(run.Selection)
		if len(claimers) == 0 && broke(run) && !run.Complete {
			c.NotApplicablef("the job %s before it had selected its components; see %s", run.Problem, Starts.ID)
		}
		c.Observe("selected", run.Names())
		accuse(c, run.Job, claimers)
		c.Expect(claimers).To(BeEmpty(), "%s. %s keeps it out.", strings.Join(reasons, "; "), run.Workaround(claimers))
		c.Passf("selected %s", strings.Join(run.Names(), ", "))
	})
}

// falseClaims returns the components that accepted hardware that the table says they cannot drive.
func (s *subject) falseClaims(selection mpi.Selection) (claimers, reasons []string) {
	choices := slices.Clone(selection.Chosen)
	for _, idle := range selection.Idle {
		choices = append(choices, mpi.Choice{Component: idle})
	}
	for _, choice := range choices {
		if reason := s.falseClaim(choice, selection); reason != "" && !slices.Contains(claimers, choice.Component) {
			claimers, reasons = append(claimers, choice.Component), append(reasons, reason)
		}
	}
	slices.Sort(claimers)
	return claimers, reasons
}

func (s *subject) falseClaim(choice mpi.Choice, selection mpi.Selection) string {
	table, hardware := s.site.Table, s.site.Hardware
	component := table.Find(choice.Component)
	suits := len(table.Matches(component.Name, hardware)) > 0
	switch {
	case component.Kind == mpi.RDMACarrier && !suits:
		// A transport that is not plain software answers for itself.
		carried := slices.DeleteFunc(selection.Names(), func(name string) bool { return !strings.HasPrefix(name, component.Carries+"/") })
		if len(carried) > 0 && !slices.ContainsFunc(carried, func(name string) bool { return table.Find(name).Kind != mpi.Software }) {
			return fmt.Sprintf("%s is for RDMA, but selected itself to carry %s, though %s", component.Name, list(carried), table.WhyNot(component.Name, hardware))
		}
	case component.Kind != mpi.Adapter:
	case !suits:
		return fmt.Sprintf("%s selected itself, though %s", component.Name, table.WhyNot(component.Name, hardware))
	default:
		used := slices.DeleteFunc(mpi.Ports(hardware), func(port mpi.Port) bool { return !choice.Uses(port) })
		if len(used) > 0 && !slices.ContainsFunc(used, func(port mpi.Port) bool { return component.Obstacle(port, hardware) == "" }) {
			return fmt.Sprintf("%s took %s as its own, though %s", component.Name, choice.Device, component.Obstacle(used[0], hardware))
		}
	}
	return ""
}
