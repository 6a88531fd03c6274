package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/report/digest"
	"rdmacheck/harness/report/plain"
	"rdmacheck/harness/verdict"
)

// group is the results of one grade that have something in common.
type group struct {
	name     string
	results  int
	sample   *verdict.Result
	subjects digest.Names
}

func (s summary) groups(grade digest.Grade, nameOf func(*verdict.Result) string) []*group {
	var groups []*group
	byName := map[string]*group{}
	for _, check := range s.Checks {
		for _, outcome := range check.Outcomes {
			if outcome.Grade != grade {
				continue
			}
			name := nameOf(outcome.Sample())
			if byName[name] == nil {
				byName[name] = &group{name: name, sample: outcome.Sample()}
				groups = append(groups, byName[name])
			}
			byName[name].results += len(outcome.Results)
			byName[name].subjects.Add(outcome.Sample().Name)
		}
	}
	return groups
}

func requirementOf(result *verdict.Result) string { return result.Requirement }

// waived gives the reasons, or only counts them if it could give hardly any.
func (s summary) waived(rows int) []line {
	const fewestReasons = 4
	var lines []line
	if unused := s.Report.UnusedWaivers; len(unused) > 0 {
		var sources digest.Names
		sources.Add(unused...)
		text := fmt.Sprintf("%s matched no failure: %s", plain.Count(len(unused), "waiver"), sources.Few(4))
		lines = append(lines, s.brief(line{head: "NOTE   ", colour: bold, text: text}))
	}
	known := s.KnownFailures()
	if room := rows - len(lines); len(known) > room && room < fewestReasons {
		return s.clip(append(lines, s.brief(tagged(digest.KnownFail, "%s, for %s (--verbose shows them)",
			digest.KnownFail.Count(s.Counts[digest.KnownFail]), plain.Count(len(known), "reason")))), rows)
	}
	// MUST sorts before SHOULD.
	slices.SortStableFunc(known, func(a, b *digest.Finding) int { return cmp.Compare(a.Sample.Level, b.Sample.Level) })
	for _, each := range known {
		lines = append(lines, s.brief(tagged(digest.KnownFail, "%s (%d): %s", each.Sample.Requirement, each.Results, digest.WaiverReason(each.Sample))))
	}
	return s.clip(lines, rows)
}

// notApplicable gives the commonest reasons.
func (s summary) notApplicable(rows int) []line {
	reasons := s.groups(digest.NotApplicable, func(result *verdict.Result) string { return result.Message })
	if len(reasons) == 0 || rows < 1 {
		return nil
	}
	slices.SortStableFunc(reasons, func(a, b *group) int { return cmp.Compare(b.results, a.results) })
	heading := tagged(digest.NotApplicable, "%d of %s did not apply", s.Counts[digest.NotApplicable], plain.Count(s.Counts.Total(), "result"))
	if len(reasons) > rows-1 {
		heading.text += fmt.Sprintf(", for %s (--verbose shows all)", plain.Count(len(reasons), "reason"))
		reasons = reasons[:rows-1]
	}
	lines := []line{s.brief(heading)}
	for _, reason := range reasons {
		lines = append(lines, s.brief(line{head: fmt.Sprintf("%6d ", reason.results), colour: faint, text: reason.name}))
	}
	return lines
}

// passes fills what room is left, and only if every requirement fits.
func (s summary) passes(rows int) []line {
	if s.Verbose {
		return s.everyPass()
	}
	passed := s.groups(digest.Passed, requirementOf)
	slices.SortFunc(passed, func(a, b *group) int { return s.CompareIDs(a.name, b.name) })
	var cells [][]string
	for _, each := range passed {
		cells = append(cells, []string{each.name, each.describePass()})
	}
	var lines []line
	for _, row := range align(cells) {
		lines = append(lines, s.brief(tagged(digest.Passed, "%s", row)))
	}
	if s.Screen.height(lines) > rows {
		return nil
	}
	return lines
}

func (s summary) everyPass() []line {
	var lines []line
	for _, each := range s.Passes() {
		passed := tagged(digest.Passed, "%s  %s", each.Sample.Requirement, each.Where())
		// The passes of a fleet are folded whatever they say, so one node's words may not be another's.
		if each.Sample.Message != "" && (each.Sample.Node == "" || each.Results == 1) {
			passed.text += ": " + each.Sample.Message
		}
		lines = append(lines, passed)
	}
	return lines
}

func (g *group) describePass() string {
	if g.results == 1 && g.sample.Message != "" {
		return strings.TrimPrefix(g.sample.Name+": "+g.sample.Message, ": ")
	}
	if g.results == g.subjects.Len() {
		return g.subjects.Few(6)
	}
	return fmt.Sprintf("%s (%s)", g.subjects.Few(6), plain.Count(g.results, "result"))
}

// machines has a row for each machine, or else for each fidelity.
func (s summary) machines(rows int) []line {
	var cells [][]string
	if len(s.Machines) <= rows {
		for _, m := range s.Machines {
			cells = append(cells, []string{m.Label() + nodeCount(m), m.Counts.String()})
		}
	} else {
		cells = s.machinesByFidelity()
	}
	var lines []line
	for _, row := range align(cells) {
		lines = append(lines, s.brief(line{head: "ON     ", colour: bold, text: row}))
	}
	return s.clip(lines, rows)
}

func nodeCount(m *digest.Machine) string {
	if len(m.NodeGrades) == 0 {
		return ""
	}
	return ", " + plain.Count(len(m.NodeGrades), "node")
}

func (s summary) machinesByFidelity() [][]string {
	var cells [][]string
	for _, fidelity := range []machine.Fidelity{machine.Real, machine.Emulated, machine.Simulated} {
		var counts digest.Counts
		machines := 0
		for _, m := range s.Machines {
			if m.Fidelity == fidelity {
				machines++
				counts.Add(m.Counts)
			}
		}
		if machines > 0 {
			cells = append(cells, []string{plain.Count(machines, string(fidelity)+" machine"), counts.String()})
		}
	}
	return cells
}
