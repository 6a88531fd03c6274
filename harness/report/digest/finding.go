package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rdmacheck/harness/hostlist"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/report/plain"
	"rdmacheck/harness/verdict"
)

// Finding is one thing that was seen, with everywhere that it was.
type Finding struct {
	Grade   Grade
	Sample  *verdict.Result
	Results int

	// labels name the subjects with their cases and lines. shortLabels keep only
	// the first part of a case such as "unmasked, two hosts".
	subjects, labels, shortLabels, nodes Names
	machines                             []*Machine
}

// Findings lists the problems, worst first, and each requirement's together.
// The checks that a lost machine never reached are left to that machine's own error.
func (d *Digest) Findings() []*Finding {
	return slices.DeleteFunc(d.gather(Grade.IsProblem, messageOf), func(finding *Finding) bool {
		return finding.Sample.Status == verdict.Error && strings.HasPrefix(finding.Sample.Message, verdict.NotRun)
	})
}

// Passes has a finding for each requirement and thing that was seen to hold.
func (d *Digest) Passes() []*Finding {
	return d.gather(func(grade Grade) bool { return grade == Passed }, messageOf)
}

func messageOf(result *verdict.Result) string { return result.Message }

// KnownFailures has a finding for each requirement and reason for waiving it.
func (d *Digest) KnownFailures() []*Finding {
	return d.gather(func(grade Grade) bool { return grade == KnownFail }, WaiverReason)
}

// WaiverReason is the reason of a result's waiver on one line, or "".
func WaiverReason(result *verdict.Result) string {
	if result.Waiver == nil {
		return ""
	}
	return strings.Join(strings.Fields(result.Waiver.Reason), " ")
}

// gather folds the outcomes of the wanted grades that have one requirement and one text.
func (d *Digest) gather(wanted func(Grade) bool, textOf func(*verdict.Result) string) []*Finding {
	type key struct {
		grade             Grade
		requirement, text string
	}
	var findings []*Finding
	byKey := map[key]*Finding{}
	for _, check := range d.Checks {
		for _, outcome := range check.Outcomes {
			if !wanted(outcome.Grade) {
				continue
			}
			sample := outcome.Sample()
			k := key{outcome.Grade, sample.Requirement, textOf(sample)}
			if byKey[k] == nil {
				byKey[k] = &Finding{Grade: outcome.Grade, Sample: sample}
				findings = append(findings, byKey[k])
			}
			byKey[k].add(check.Machine, outcome)
		}
	}
	slices.SortStableFunc(findings, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(a.Grade, b.Grade), d.CompareIDs(a.Sample.Requirement, b.Sample.Requirement))
	})
	return findings
}

// Resembles reports whether two findings have the same grade and requirement.
func (f *Finding) Resembles(other *Finding) bool {
	return f.Grade == other.Grade && f.Sample.Requirement == other.Sample.Requirement
}

// Foremost chooses at most n findings, keeping their order. It takes one of every
// requirement before a second of any.
func Foremost(findings []*Finding, n int) []*Finding {
	if len(findings) <= n {
		return findings
	}
	turns, order := make([]int, len(findings)), make([]int, len(findings))
	for i, finding := range findings {
		order[i] = i
		if i > 0 && finding.Resembles(findings[i-1]) {
			turns[i] = turns[i-1] + 1
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(turns[a]-turns[b], a-b) })
	slices.Sort(order[:n])
	chosen := make([]*Finding, n)
	for i := range chosen {
		chosen[i] = findings[order[i]]
	}
	return chosen
}

func (f *Finding) add(m *Machine, outcome *Outcome) {
	f.Results += len(outcome.Results)
	f.subjects.Add(outcome.Sample().Name)
	f.labels.Add(SubjectLabel(outcome.Sample().Subject))
	short := outcome.Sample().Subject
	short.Case, _, _ = strings.Cut(short.Case, ", ")
	f.shortLabels.Add(SubjectLabel(short))
	nodes := outcome.Nodes()
	f.nodes.Add(nodes...)
	// A report's results come machine by machine.
	if len(nodes) == 0 && (len(f.machines) == 0 || f.machines[len(f.machines)-1] != m) {
		f.machines = append(f.machines, m)
	}
}

// Where names the subjects, and the machines or nodes, in few words.
func (f *Finding) Where() string {
	var places []string
	if f.nodes.Len() > 0 {
		places = append(places, FoldNodes(f.nodes.All()))
	}
	for _, fidelity := range []machine.Fidelity{machine.Real, "", machine.Emulated, machine.Simulated} {
		var names Names
		for _, m := range f.machines {
			if m.Fidelity == fidelity {
				names.Add(m.Name)
			}
		}
		switch {
		case names.Len() == 0:
		case fidelity == machine.Real || fidelity == "":
			places = append(places, names.Few(3))
		default:
			places = append(places, fmt.Sprintf("%s (%s)", names.Few(3), fidelity))
		}
	}
	return strings.TrimSpace(f.who() + " on " + strings.Join(places, "; "))
}

// who names the subjects as exactly as is short.
func (f *Finding) who() string {
	for _, labels := range []*Names{&f.labels, &f.shortLabels} {
		if labels.Len() <= 2 {
			return labels.Few(2)
		}
	}
	return f.subjects.Few(3)
}

// FirstPlace names one machine or node, and counts the others.
func (f *Finding) FirstPlace() string {
	first := cmp.Or(f.Sample.Node, f.Sample.Machine)
	if others := len(f.machines) + f.nodes.Len() - 1; others > 0 {
		return fmt.Sprintf("%s +%d", first, others)
	}
	return first
}

// SubjectLabel names a subject with its case, and its line if a file has it.
func SubjectLabel(subject verdict.Subject) string {
	label := subject.Name
	if subject.Case != "" {
		label += " [" + subject.Case + "]"
	}
	if subject.File != "" && subject.File != verdict.GeneratedFile && subject.Line > 0 {
		label += fmt.Sprintf(" at %s:%d", subject.File, subject.Line)
	}
	return strings.TrimSpace(label)
}

// FoldNodes writes nodes as a hostlist, cut short and counted if it is long.
func FoldNodes(nodes []string) string {
	const longest, countedFrom = 120, 4
	list := plain.Shorten(hostlist.Fold(nodes), longest)
	if len(nodes) >= countedFrom {
		list += fmt.Sprintf(" (%d nodes)", len(nodes))
	}
	return list
}

// Names is a set that keeps the order in which names were first added.
type Names struct {
	list []string
	seen map[string]bool
}

// Add adds the names that are new and not empty.
func (n *Names) Add(names ...string) {
	if n.seen == nil {
		n.seen = map[string]bool{"": true}
	}
	for _, name := range names {
		if !n.seen[name] {
			n.seen[name], n.list = true, append(n.list, name)
		}
	}
}

// Len is the number of names.
func (n *Names) Len() int { return len(n.list) }

// All lists the names.
func (n *Names) All() []string { return n.list }

// Few lists at most limit names, and counts the rest.
func (n *Names) Few(limit int) string {
	if len(n.list) <= limit {
		return strings.Join(n.list, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(n.list[:limit], ", "), len(n.list)-limit)
}
