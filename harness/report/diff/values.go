package diff

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"rdmacheck/harness/report"
	"rdmacheck/harness/verdict"
)

// ValueChange is an observed value that differs. Old or New is nil if it was not observed.
type ValueChange struct {
	Name string `json:"name"`
	Old  any    `json:"old"`
	New  any    `json:"new"`
	// Shrank marks a limit of the stack that is lower than it was.
	Shrank bool `json:"shrank,omitempty"`
}

// isLimit reports whether more of an observed number is better.
func isLimit(name string) bool {
	return slices.Contains([]string{"advertised", "measured", "carried"}, name) || strings.HasPrefix(name, "max_")
}

func compareObserved(before, after verdict.Observed) []ValueChange {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	var changes []ValueChange
	for _, name := range keysOfEither(before, after) {
		if report.ValueText(before[name]) == report.ValueText(after[name]) {
			continue
		}
		was, wasNumber := before[name].(float64)
		is, isNumber := after[name].(float64)
		shrank := isLimit(name) && wasNumber && isNumber && is < was
		changes = append(changes, ValueChange{Name: name, Old: before[name], New: after[name], Shrank: shrank})
	}
	return changes
}

func keysOfEither[M ~map[string]V, V any](a, b M) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// VersionChange is a package, or a kernel, whose version differs. Old or New is
// empty if it was not installed.
type VersionChange struct {
	Package string `json:"package"`
	Old     string `json:"old"`
	New     string `json:"new"`
	// Nodes is where it changed, in a fleet.
	Nodes []string `json:"nodes,omitempty"`
}

func compareVersions(earlier, later *report.Report) []VersionChange {
	type key struct{ name, before, after string }
	nodes := map[key][]string{}
	note := func(before, after map[string]string, node string) {
		if len(before) == 0 || len(after) == 0 || maps.Equal(before, after) {
			return
		}
		for _, name := range keysOfEither(before, after) {
			if k := (key{name, before[name], after[name]}); k.before != k.after {
				nodes[k] = append(nodes[k], node)
			}
		}
	}
	note(earlier.Stack.Versions, later.Stack.Versions, "")
	before := installations(earlier)
	for place, after := range installations(later) {
		note(before[place].packages, after.packages, place.Node)
		note(before[place].kernel, after.kernel, place.Node)
	}

	changes := []VersionChange{}
	for k, where := range nodes {
		where = slices.DeleteFunc(where, func(node string) bool { return node == "" })
		slices.Sort(where)
		changes = append(changes, VersionChange{Package: k.name, Old: k.before, New: k.after, Nodes: where})
	}
	slices.SortFunc(changes, func(a, b VersionChange) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New))
	})
	return changes
}

// installation is the versions at one place. Either is empty if it did not start.
type installation struct{ packages, kernel map[string]string }

func installations(r *report.Report) map[report.Place]installation {
	found := map[report.Place]installation{}
	versions := r.VersionsByPlace()
	add := func(place report.Place, system report.System) {
		each := installation{packages: versions.At(place)}
		if system.Kernel != "" {
			each.kernel = map[string]string{"kernel": system.Kernel}
		}
		found[placeOf(place)] = each
	}
	for _, m := range r.Machines {
		add(report.Place{Machine: m.Name}, m.System)
		for _, node := range m.Nodes {
			add(report.Place{Machine: m.Name, Node: node.Name}, node.System)
		}
	}
	return found
}
