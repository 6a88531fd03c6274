// Package digest folds a report's equal results together and puts its verdict
// into words, for the terminal summary, the page and junit.xml.
package digest

import (
	"cmp"
	"slices"

	"rdmacheck/harness/report"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// Digest is a report as it is shown to people.
type Digest struct {
	Report   *report.Report
	Exit     report.ExitStatus
	Counts   Counts
	Machines []*Machine
	// Checks is in the order of the report's results.
	Checks []*Check

	catalogue []requirement.Requirement
	// rank counts back from the end of the catalogue, so that unknown ids come last.
	rank map[string]int
}

// Machine is a machine of the report with the sum of its results.
type Machine struct {
	report.Machine
	Counts Counts
	// NodeGrades is the worst grade on each node that has results.
	NodeGrades map[string]Grade
}

// Label is the machine's name with its fidelity.
func (m *Machine) Label() string {
	if m.Fidelity == "" {
		return m.Name
	}
	return m.Name + " (" + string(m.Fidelity) + ")"
}

// Check is one requirement on one subject of one machine, over all its nodes.
type Check struct {
	Machine *Machine
	// Outcomes has the worst first, and among equals the rarest.
	Outcomes []*Outcome
}

// Outcome is the results of a check that say the same. Passes count as the
// same whatever they observed, since healthy nodes differ in their addresses.
type Outcome struct {
	Grade   Grade
	Results []*verdict.Result
}

// Sample is the result that stands for the others.
func (o *Outcome) Sample() *verdict.Result { return o.Results[0] }

// Nodes names the nodes that had this outcome. It is empty outside a fleet.
func (o *Outcome) Nodes() []string {
	var nodes []string
	for _, result := range o.Results {
		if result.Node != "" {
			nodes = append(nodes, result.Node)
		}
	}
	return nodes
}

// New digests a report, which must not change afterwards. The catalogue need
// not have all its requirements, since another release may have written it.
func New(r *report.Report, catalogue []requirement.Requirement) *Digest {
	f := folder{
		digest:   &Digest{Report: r, Exit: r.ExitStatus(), catalogue: catalogue, rank: map[string]int{}},
		machines: map[string]*Machine{},
		checks:   map[checkKey]*Check{},
		outcomes: map[outcomeKey]*Outcome{},
	}
	for i, each := range catalogue {
		f.digest.rank[each.ID] = i - len(catalogue)
	}
	for _, m := range r.Machines {
		f.machine(m.Name).Machine = m
	}
	for i := range r.Results {
		f.add(&r.Results[i])
	}
	for _, check := range f.digest.Checks {
		slices.SortStableFunc(check.Outcomes, func(a, b *Outcome) int {
			return cmp.Or(cmp.Compare(a.Grade, b.Grade), cmp.Compare(len(a.Results), len(b.Results)))
		})
	}
	return f.digest
}

// Requirement returns what the catalogue has on a result's requirement.
func (d *Digest) Requirement(result *verdict.Result) requirement.Requirement {
	described := requirement.Requirement{ID: result.Requirement}
	if rank, known := d.rank[result.Requirement]; known {
		described = d.catalogue[len(d.catalogue)+rank]
	}
	described.Level = result.Level
	return described
}

// CompareIDs orders requirements as the catalogue does, with causes before their effects.
func (d *Digest) CompareIDs(a, b string) int {
	return cmp.Or(cmp.Compare(d.rank[a], d.rank[b]), cmp.Compare(a, b))
}

type folder struct {
	digest   *Digest
	machines map[string]*Machine
	checks   map[checkKey]*Check
	outcomes map[outcomeKey]*Outcome
}

type checkKey struct {
	machine     *Machine
	requirement string
	subject     verdict.Subject
}

type outcomeKey struct {
	check         *Check
	grade         Grade
	message, seen string
}

func (f *folder) machine(name string) *Machine {
	m := f.machines[name]
	if m == nil {
		m = &Machine{Name: name, NodeGrades: map[string]Grade{}}
		f.machines[name], f.digest.Machines = m, append(f.digest.Machines, m)
	}
	return m
}

func (f *folder) add(result *verdict.Result) {
	grade, m := GradeOf(result), f.machine(result.Machine)
	f.digest.Counts[grade]++
	m.Counts[grade]++
	if worst, seen := m.NodeGrades[result.Node]; result.Node != "" && (!seen || grade < worst) {
		m.NodeGrades[result.Node] = grade
	}

	where := checkKey{m, result.Requirement, result.Subject}
	check := f.checks[where]
	if check == nil {
		check = &Check{Machine: m}
		f.checks[where], f.digest.Checks = check, append(f.digest.Checks, check)
	}

	what := outcomeKey{check: check, grade: grade}
	if grade != Passed {
		what.message = result.Message
	}
	if grade.IsProblem() {
		what.seen = result.Remedy + report.ValueText(result.Observed)
	}
	outcome := f.outcomes[what]
	if outcome == nil {
		outcome = &Outcome{Grade: grade}
		f.outcomes[what], check.Outcomes = outcome, append(check.Outcomes, outcome)
	}
	outcome.Results = append(outcome.Results, result)
}
