package waiver

import (
	"slices"

	"rdmacheck/harness/report"
	"rdmacheck/harness/verdict"
)

// A claim is a waiver with one entry chosen from each of its lists. It says
// that at least one of the results within it fails.
type claim struct {
	waiver                                        *Waiver
	requirement, subject, variant, file, machine, node Pattern
}

// claimOn returns the claim within which a result lies, whatever its status.
func (w *Waiver) claimOn(result *verdict.Result, versions map[string]string) (claim, bool) {
	c := claim{waiver: w}
	within := choose(&c.subject, w.Subject.find, result.Name) &&
		choose(&c.machine, w.Machine.find, result.Machine) &&
		choose(&c.node, w.Node.find, result.Node) &&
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

// index finds the few waivers that could concern a result.
type index struct {
	waivers    []Waiver
	bySubject  map[[2]string][]int // by requirement and subject
	anySubject map[string][]int    // by requirement
}

func newIndex(waivers []Waiver) index {
	x := index{waivers: waivers, bySubject: map[[2]string][]int{}, anySubject: map[string][]int{}}
	for i := range waivers {
		subjects, finite := waivers[i].Subject.literals()
		for _, id := range waivers[i].ids {
			if !finite {
				x.anySubject[id] = append(x.anySubject[id], i)
			}
			for _, subject := range subjects {
				key := [2]string{id, subject}
				x.bySubject[key] = append(x.bySubject[key], i)
			}
		}
	}
	return x
}

// claimsOn lists the claims within which a result lies, in the order of the files.
func (x index) claimsOn(result *verdict.Result, versions map[string]string) []claim {
	candidates := slices.Concat(x.bySubject[[2]string{result.Requirement, result.Name}], x.anySubject[result.Requirement])
	slices.Sort(candidates)
	var claims []claim
	for _, i := range candidates {
		if c, within := x.waivers[i].claimOn(result, versions); within {
			claims = append(claims, c)
		}
	}
	return claims
}
