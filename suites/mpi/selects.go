package mpi

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/mpi"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/topology"
)

func (s *subject) checkSelects(each *config) {
	wide := each.widest()
	if reason := s.cannotUseAdapter(); reason != "" {
		s.env.NotApplicable(s.named(each.name), reason, Selects)
		return
	}
	early(s, Selects, wide.run)
	s.check(Selects, each.name, func(c *spec.Check) {
		run := understood(c, wide.run.Get(c))
		if run.Broke() {
			c.NotApplicablef("the job %s; see %s", run.Problem, Starts.ID)
		}
		c.Observe("selected", run.Names())
		selected := strings.Join(run.Names(), ", ")
		drivers := s.ofKind(run.Names(), mpi.Adapter)
		if unsure := s.undecidable(run); len(drivers) == 0 && len(unsure) > 0 {
			c.NotApplicablef("selected %s, and the component table does not say whether that uses the adapter", list(unsure))
		}
		if len(drivers) == 0 && !s.env.Offers.DataPath && !s.simulatesEnough(run) {
			c.NotApplicablef("selected %s; this MPI's components for the adapter need more of it than is simulated", selected)
		}
		settings := "with nothing masked, the MPI leaves"
		if !run.Unmasked {
			settings = "the shipped defaults leave"
		}
		though := ""
		if withdrawn := s.withdrawn(run); len(drivers) == 0 && len(withdrawn) > 0 {
			c.Observe("component", strings.Join(withdrawn, ","))
			though = ", since " + list(withdrawn) + " declined"
		}
		c.Expect(drivers).NotTo(BeEmpty(), "%s %s unused: two hosts talk through %s%s", settings, list(s.usableAdapters()), selected, though)
		c.Passf("two hosts talk through %s", selected)
	})
}

// cannotUseAdapter says why no job here could send through an adapter, or is empty.
func (s *subject) cannotUseAdapter() string {
	ports := mpi.Ports(s.site.Hardware)
	switch {
	case len(ports) == 0:
		return "there is no adapter"
	case len(s.usableAdapters()) == 0:
		return "no port is usable: " + ports[0].Fault()
	default:
		return s.site.CannotSpanHosts()
	}
}

func (s *subject) usableAdapters() []string {
	var names []string
	for _, port := range mpi.Ports(s.site.Hardware) {
		if port.Fault() == "" {
			names = append(names, port.Adapter.Name)
		}
	}
	return slices.Compact(names)
}

func (s *subject) ofKind(components []string, kind mpi.Kind) []string {
	return slices.DeleteFunc(slices.Clone(components), func(name string) bool { return s.site.Table.Find(name).Kind != kind })
}

// undecidable are the selected components that may or may not use an adapter.
func (s *subject) undecidable(run *mpi.Run) []string {
	unsure := s.ofKind(run.Names(), "")
	for _, carrier := range s.ofKind(run.Names(), mpi.Carrier) {
		carries := s.site.Table.Find(carrier).Carries + "/"
		if !slices.ContainsFunc(run.Names(), func(name string) bool { return strings.HasPrefix(name, carries) }) {
			unsure = append(unsure, carrier)
		}
	}
	return unsure
}

// simulatesEnough reports whether a component could have taken the adapter in this run.
// On iWARP and the proprietary links, setting up takes more than is simulated.
func (s *subject) simulatesEnough(run *mpi.Run) bool {
	return unsimulatedCall(run, nil) == "" && slices.ContainsFunc(mpi.Ports(s.site.Hardware), func(port mpi.Port) bool {
		return port.Fault() == "" && (port.Transport == topology.InfiniBand || port.Transport == topology.RoCE)
	})
}

// withdrawn are the loaded components that suit the hardware, and declined all the same.
func (s *subject) withdrawn(run *mpi.Run) []string {
	return sortedSet(slices.DeleteFunc(s.ofKind(run.Loaded, mpi.Adapter), func(name string) bool {
		return run.Accepted(name) || len(s.site.Table.Matches(name, s.site.Hardware)) == 0
	}))
}
