package digest

import (
	"fmt"
	"maps"
	"slices"

	"rdmacheck/harness/fleet/spread"
	"rdmacheck/harness/hostlist"
	"rdmacheck/harness/report"
	"rdmacheck/harness/report/plain"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// Fleet is how some nodes compare.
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

// Fleets compares the nodes of a report.
func (d *Digest) Fleets() []Fleet {
	var fleets []Fleet
	clusters := d.clusters()
	for _, each := range clusters {
		if each.size < 2 {
			continue
		}
		fleet := Fleet{Oddities: spread.Oddities(each.live), DatConf: spread.OneDatConf(each.live, FoldNodes)}
		odd := d.nodesWithOwnProblems(each)
		for _, oddity := range fleet.Oddities {
			for _, node := range oddity.Nodes {
				odd[node] = true
			}
		}
		fleet.MoreOddities = max(0, len(fleet.Oddities)-mostOddities)
		fleet.Oddities = fleet.Oddities[:len(fleet.Oddities)-fleet.MoreOddities]
		fleet.Headline = headline(slices.Collect(maps.Keys(odd)), each.size)
		if len(clusters) > 1 {
			fleet.Headline = plain.Shorten(each.name, 40) + ": " + fleet.Headline
		}
		fleets = append(fleets, fleet)
	}
	return fleets
}

// cluster is nodes that are compared with each other.
type cluster struct {
	name     string
	machines map[*Machine]bool
	live     []report.Node
	size     int // the dead included
}

// clusters joins fleets, such as racks that were checked one by one, unless some node is in two of them.
func (d *Digest) clusters() []cluster {
	var apart []cluster
	joined := cluster{machines: map[*Machine]bool{}}
	names := map[string]bool{}
	for _, m := range d.Machines {
		if len(m.NodeGrades) == 0 {
			continue
		}
		apart = append(apart, cluster{name: m.Name, machines: map[*Machine]bool{m: true}, live: m.Nodes, size: len(m.NodeGrades)})
		joined.machines[m] = true
		joined.live, joined.size = append(joined.live, m.Nodes...), joined.size+len(m.NodeGrades)
		for name := range m.NodeGrades {
			names[name] = true
		}
	}
	if len(names) < joined.size {
		return apart
	}
	return []cluster{joined}
}

// nodesWithOwnProblems leaves out a problem that most nodes have, unless it is that they are down.
func (d *Digest) nodesWithOwnProblems(among cluster) map[string]bool {
	type problem struct {
		requirement string
		subject     verdict.Subject
	}
	troubled := map[problem][]string{}
	for _, check := range d.Checks {
		for _, outcome := range check.Outcomes {
			if among.machines[check.Machine] && outcome.Grade.IsProblem() {
				key := problem{outcome.Sample().Requirement, outcome.Sample().Subject}
				troubled[key] = append(troubled[key], outcome.Nodes()...)
			}
		}
	}
	odd := map[string]bool{}
	for key, nodes := range troubled {
		if key.requirement == requirement.MachineAvailable.ID || 2*len(nodes) <= len(among.live) {
			for _, node := range nodes {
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
