// Package spread finds the odd ones out in a fleet, from what a report records of its nodes.
package spread

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rdmacheck/harness/fleet/facts"
	"rdmacheck/harness/hostlist"
	"rdmacheck/harness/report"
)

// Oddity is some nodes and the ways in which they, and only they, differ from the rest.
type Oddity struct {
	Nodes       []string
	Differences []Difference
}

// Difference is a setting whose value is not the commonest.
type Difference struct {
	Setting, Value string
	// Usual is the commonest value, and UsualNodes how many nodes have it.
	Usual      string
	UsualNodes int
}

// String completes a sentence that starts with the nodes.
func (d Difference) String() string {
	if d.Setting == facts.DatConfInUse {
		return "its " + d.Setting + " " + compareLists(d.Value, d.Usual)
	}
	others := fmt.Sprintf("%d others have", d.UsualNodes)
	if d.UsualNodes == 1 {
		others = "1 other has"
	}
	return fmt.Sprintf("%s: %s (%s %s)", d.Setting, d.Value, others, d.Usual)
}

func compareLists(odd, usual string) string {
	onlyIn := func(list, other string) string {
		others := items(other)
		return strings.Join(slices.DeleteFunc(items(list), func(item string) bool { return slices.Contains(others, item) }), ", ")
	}
	switch extra, lacking := onlyIn(odd, usual), onlyIn(usual, odd); {
	case extra == "" && lacking == "":
		return "are in another order"
	case extra == "":
		return "lack " + lacking
	case lacking == "":
		return "add " + extra
	default:
		return "have " + extra + " in place of " + lacking
	}
}

func items(list string) []string {
	if list == "" || list == facts.None {
		return nil
	}
	return strings.Split(list, facts.Separator)
}

// Oddities compares the nodes. The smallest sets of nodes come first.
func Oddities(nodes []report.Node) []Oddity {
	nodes = slices.SortedFunc(slices.Values(nodes), func(a, b report.Node) int { return hostlist.Compare(a.Name, b.Name) })
	var oddities []Oddity
	indexOf := map[string]int{}
	for _, each := range settingsOf(nodes) {
		values := each.values(nodes)
		for _, odd := range values[min(1, len(values)):] {
			key := strings.Join(odd.nodes, ",")
			if _, known := indexOf[key]; !known {
				indexOf[key] = len(oddities)
				oddities = append(oddities, Oddity{Nodes: odd.nodes})
			}
			difference := Difference{Setting: each.name, Value: odd.text, Usual: values[0].text, UsualNodes: len(values[0].nodes)}
			oddities[indexOf[key]].add(difference)
		}
	}
	oddities = slices.DeleteFunc(oddities, func(o Oddity) bool { return len(o.Differences) == 0 })
	slices.SortStableFunc(oddities, func(a, b Oddity) int {
		return cmp.Or(cmp.Compare(len(a.Nodes), len(b.Nodes)), hostlist.Compare(a.Nodes[0], b.Nodes[0]))
	})
	return oddities
}

// add keeps the entries in use only to explain a different file. With the same
// file, they differ because the hardware does.
func (o *Oddity) add(difference Difference) {
	otherFile := func(d Difference) bool { return d.Setting == facts.DatConf }
	if difference.Setting != facts.DatConfInUse || slices.ContainsFunc(o.Differences, otherFile) {
		o.Differences = append(o.Differences, difference)
	}
}

// setting is something that nodes should agree on. A node for which read gives "" has no say.
type setting struct {
	name string
	read func(*report.Node) string
}

func fact(name string) setting {
	return setting{name, func(node *report.Node) string { return node.Facts[name] }}
}

func settingsOf(nodes []report.Node) []setting {
	factNames, packages := map[string]bool{}, map[string]bool{}
	for _, node := range nodes {
		for name := range node.Facts {
			factNames[name] = true
		}
		for name := range node.Versions {
			packages[name] = true
		}
	}
	// These follow from the adapters and the states of their ports.
	delete(factNames, facts.ActiveLinks)
	delete(factNames, facts.DatConfNeeded)

	settings := []setting{{"adapters", func(node *report.Node) string { return cmp.Or(strings.Join(node.Adapters, " "), facts.None) }}}
	for _, name := range slices.Sorted(maps.Keys(factNames)) {
		settings = append(settings, fact(name))
	}
	settings = append(settings, setting{"kernel", func(node *report.Node) string { return node.Kernel }})
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		settings = append(settings, setting{name, func(node *report.Node) string { return cmp.Or(node.Versions[name], facts.None) }})
	}
	return settings
}

type value struct {
	text  string
	nodes []string
}

// values has the commonest first, and among equals that of the first node.
func (s setting) values(nodes []report.Node) []value {
	var values []value
	indexOf := map[string]int{}
	for i := range nodes {
		text := s.read(&nodes[i])
		if text == "" {
			continue
		}
		at, known := indexOf[text]
		if !known {
			at, indexOf[text] = len(values), len(values)
			values = append(values, value{text: text})
		}
		values[at].nodes = append(values[at].nodes, nodes[i].Name)
	}
	slices.SortStableFunc(values, func(a, b value) int { return cmp.Compare(len(b.nodes), len(a.nodes)) })
	return values
}
