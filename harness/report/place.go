package report

import (
	"cmp"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/verdict"
)

// Place is a machine, or one node of a fleet.
type Place struct{ Machine, Node string }

// PlaceOf is where a result was found.
func PlaceOf(result *verdict.Result) Place { return Place{result.Machine, result.Node} }

// Compare orders places as a report does.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Machine, other.Machine), cmp.Compare(p.Node, other.Node))
}

// Versions finds the package versions that hold at each place.
type Versions struct {
	stack map[string]string
	own   map[Place]map[string]string
}

// VersionsByPlace indexes the versions of the stack, its machines and their nodes.
func (r *Report) VersionsByPlace() Versions {
	versions := Versions{stack: r.Stack.Versions, own: map[Place]map[string]string{}}
	for _, m := range r.Machines {
		versions.own[Place{Machine: m.Name}] = m.Versions
		for _, node := range m.Nodes {
			versions.own[Place{m.Name, node.Name}] = node.Versions
		}
	}
	return versions
}

// At maps package names to their versions at a place.
func (v Versions) At(place Place) map[string]string {
	for _, candidate := range []Place{place, {Machine: place.Machine}} {
		if own := v.own[candidate]; len(own) > 0 {
			return own
		}
	}
	return v.stack
}

// TestedRealHardware reports whether anything was judged on a real machine with a physical adapter.
func (r *Report) TestedRealHardware() bool {
	equipped := map[Place]bool{}
	for _, m := range r.Machines {
		if m.Fidelity != machine.Real {
			continue
		}
		equipped[Place{Machine: m.Name}] = m.hasHardware()
		for _, node := range m.Nodes {
			equipped[Place{m.Name, node.Name}] = node.hasHardware()
		}
	}
	for i := range r.Results {
		if result := &r.Results[i]; result.Status.Judged() && equipped[PlaceOf(result)] {
			return true
		}
	}
	return false
}
