package waiver

import (
	"rdmacheck/harness/report"
	"rdmacheck/harness/verdict"
)

// A claim is a waiver with one entry chosen from each of its lists. It says
// that at least one of the results within it fails.
type claim struct {
	waiver                                             *Waiver
	requirement, subject, variant, file, machine, node Pattern
}

// claimOn returns the claim within which a result lies, whatever its status.
func (w *Waiver) claimOn(result *verdict.Result, versions map[string]string) (claim, bool) {
	c := claim{waiver: w}
	within := w.ids[result.Requirement] &&
		choose(&c.subject, w.subjects.find, result.Name) &&
		choose(&c.machine, w.Machine.find, result.Machine) &&
		choose(&c.node, w.nodes.find, result.Node) &&
		choose(&c.requirement, w.Requirement.find, result.Requirement) &&
		choose(&c.variant, w.Case.find, result.Case) &&
		choose(&c.file, w.File.find, result.File)
	return c, within && w.identifies(result.Observed) && w.isForVersions(versions)
}

func choose(entry *Pattern, find func(string) (Pattern, bool), text string) (found bool) {
	*entry, found = find(text)
	return found
}

func (w *Waiver) isForVersions(versions map[string]string) bool {
	for name, patterns := range w.Versions {
		if version, installed := versions[name]; !installed || !patterns.Match(version) {
			return false
		}
	}
	return true
}

// reaches reports whether the claim could hold results from a place.
func (c claim) reaches(place report.Place) bool {
	onMachine := c.machine == "" || c.machine.Match(place.Machine)
	return onMachine && (c.node == "" || place.Node == "" || c.node.Match(place.Node))
}
