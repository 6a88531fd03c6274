package merge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rdmacheck/harness/report"
)

func joinNames(names []string) string { return strings.Join(distinct(names), ", ") }

// nameStacksApart gives each stack its own columns, as in "soft-roce @ debian:trixie".
func nameStacksApart(inputs []*input) {
	if !slices.ContainsFunc(inputs, func(each *input) bool { return each.Stack.Name != inputs[0].Stack.Name }) {
		return
	}
	for _, each := range inputs {
		suffix := " @ " + each.Stack.Name
		each.move(func(place report.Place) report.Place {
			return report.Place{Machine: place.Machine + suffix, Node: place.Node}
		})
		for i := range each.Machines {
			each.Machines[i].Name += suffix
		}
		for i := range each.Unmet {
			each.Unmet[i].Machine += suffix
		}
	}
}

// nameHostsApart makes a fleet of a machine that was a different computer in
// different runs, as "host" is when every node of a cluster tests itself.
func nameHostsApart(inputs []*input) {
	firstHost, isFleet := map[string]string{}, map[string]bool{}
	for _, each := range inputs {
		for _, m := range each.Machines {
			firstHost[m.Name] = cmp.Or(firstHost[m.Name], m.Hostname)
			if len(m.Nodes) > 0 || (m.Hostname != "" && m.Hostname != firstHost[m.Name]) {
				isFleet[m.Name] = true
			}
		}
	}
	for _, each := range inputs {
		for i := range each.Machines {
			if m := &each.Machines[i]; isFleet[m.Name] && m.Hostname != "" && len(m.Nodes) == 0 {
				each.makeNode(m)
			}
		}
	}
}

func (i *input) makeNode(m *report.Machine) {
	node := report.Node{Name: m.Hostname, System: m.System, Versions: i.versionsOf(m)}
	m.System, m.Versions, m.Nodes = report.System{}, nil, []report.Node{node}
	i.move(func(place report.Place) report.Place {
		if place == (report.Place{Machine: m.Name}) {
			place.Node = node.Name
		}
		return place
	})
}

func (i *input) versionsOf(m *report.Machine) map[string]string {
	if len(m.Versions) > 0 {
		return m.Versions
	}
	return i.Stack.Versions
}

func (i *input) move(to func(report.Place) report.Place) {
	for n := range i.Results {
		result := &i.Results[n]
		place := to(report.PlaceOf(result))
		result.Machine, result.Node = place.Machine, place.Node
	}
	for n := range i.Cells {
		cell := &i.Cells[n]
		place := to(report.Place{Machine: cell.Machine, Node: cell.Node})
		cell.Machine, cell.Node = place.Machine, place.Node
	}
}

// joinMachines refuses two runs of one machine on different packages, whose
// results could not be told apart afterwards.
func joinMachines(inputs []*input, whole *report.Report) ([]report.Machine, error) {
	var machines []report.Machine
	index, origin := map[string]int{}, map[string]string{}
	for _, each := range inputs {
		for _, m := range each.Machines {
			if whole.Stack.Versions == nil && len(m.Nodes) == 0 {
				m.Versions = each.versionsOf(&m)
			}
			at, known := index[m.Name]
			if !known {
				index[m.Name], origin[m.Name] = len(machines), each.path
				machines = append(machines, m)
				continue
			}
			first := &machines[at]
			if name, differ := conflict(first.Versions, m.Versions); differ {
				return nil, fmt.Errorf("%s and %s both test %q, with different versions of %q; `rdmacheck diff` compares such reports",
					origin[m.Name], each.path, m.Name, name)
			}
			first.Nodes = append(first.Nodes, m.Nodes...)
			if first.Kernel == "" { // It did not start that time.
				first.System, first.Versions = m.System, m.Versions
			}
		}
	}
	for i := range machines {
		nodes := machines[i].Nodes
		slices.SortStableFunc(nodes, func(a, b report.Node) int { return cmp.Compare(a.Name, b.Name) })
		machines[i].Nodes = slices.CompactFunc(nodes, func(a, b report.Node) bool { return a.Name == b.Name })
	}
	return machines, nil
}

// conflict names a package that both have, in different versions.
func conflict(a, b map[string]string) (name string, found bool) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if other, installed := b[name]; installed && other != a[name] {
			return name, true
		}
	}
	return "", false
}
