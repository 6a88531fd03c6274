package digest

import (
	"fmt"
	"maps"
	"slices"

	"rdmacheck/harness/fleet/spread"
	"rdmacheck/harness/hostlist"
	"rdmacheck/harness/report/plain"
	"rdmacheck/harness/requirement"
)

// Fleet is how the nodes of one machine compare.
type Fleet struct {
	// Headline names the nodes that stand out, by their settings or their results.
	Headline string
	Oddities []spread.Oddity
	// MoreOddities counts those beyond mostOddities.
	MoreOddities int
	// DatConf says whether one dat.conf would serve every node. It may be empty.
	DatConf string
}

// mostOddities bounds a fleet in which every node differs from every other.
const mostOddities = 100

// Fleets compares the nodes of each machine that has several.
func (d *Digest) Fleets() []Fleet {
	var fleets []Fleet
	for _, m := range d.Machines {
		if len(m.NodeGrades) < 2 {
			continue
		}
		fleet := Fleet{Oddities: spread.Oddities(m.Nodes), DatConf: spread.OneDatConf(m.Nodes, FoldNodes)}
		odd := d.nodesWithOwnProblems(m)
		for _, oddity := range fleet.Oddities {
			for _, node := range oddity.Nodes {
				odd[node] = true
			}
		}
		fleet.MoreOddities = max(0, len(fleet.Oddities)-mostOddities)
		fleet.Oddities = fleet.Oddities[:len(fleet.Oddities)-fleet.MoreOddities]
		fleet.Headline = headline(slices.Collect(maps.Keys(odd)), len(m.NodeGrades))
		if len(d.Machines) > 1 {
			fleet.Headline = plain.Shorten(m.Name, 40) + ": " + fleet.Headline
		}
		fleets = append(fleets, fleet)
	}
	return fleets
}

// nodesWithOwnProblems leaves out a problem that most nodes have, unless it is that they are down.
func (d *Digest) nodesWithOwnProblems(m *Machine) map[string]bool {
	odd := map[string]bool{}
	for _, check := range d.Checks {
		if check.Machine != m {
			continue
		}
		var troubled []string
		for _, outcome := range check.Outcomes {
			if outcome.Grade.IsProblem() {
				troubled = append(troubled, outcome.Nodes()...)
			}
		}
		down := check.Outcomes[0].Sample().Requirement == requirement.MachineAvailable.ID
		if down || 2*len(troubled) <= len(m.Nodes) {
			for _, node := range troubled {
				odd[node] = true
			}
		}
	}
	return odd
}

func headline(odd []string, nodes int) string {
	switch len(odd) {
	case 0:
		return fmt.Sprintf("none of the %d nodes stands out from the rest", nodes)
	case 1:
		return fmt.Sprintf("1 of %d nodes stands out: %s", nodes, odd[0])
	default:
		return fmt.Sprintf("%d of %d nodes stand out: %s", len(odd), nodes, plain.Shorten(hostlist.Fold(odd), 200))
	}
}
