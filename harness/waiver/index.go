package waiver

import (
	"slices"

	"rdmacheck/harness/verdict"
)

// index finds the few waivers that could concern a result. It files each under
// its nodes if it names them, or else its subjects, or else its requirements.
type index struct {
	waivers                          []Waiver
	byNode, bySubject, byRequirement map[string][]int
}

func newIndex(waivers []Waiver) index {
	x := index{waivers: waivers, byNode: map[string][]int{}, bySubject: map[string][]int{}, byRequirement: map[string][]int{}}
	for i := range waivers {
		shelves, names := x.byRequirement, waivers[i].ids
		if w := &waivers[i]; w.nodes.isFinite() {
			shelves, names = x.byNode, w.nodes.exact
		} else if w.subjects.isFinite() {
			shelves, names = x.bySubject, w.subjects.exact
		}
		for name := range names {
			shelves[name] = append(shelves[name], i)
		}
	}
	return x
}

// claimsOn lists the claims within which a result lies, in the order of the files.
func (x index) claimsOn(result *verdict.Result, versions map[string]string) []claim {
	candidates := slices.Concat(x.byNode[result.Node], x.bySubject[result.Name], x.byRequirement[result.Requirement])
	slices.Sort(candidates)
	var claims []claim
	for _, i := range candidates {
		if c, within := x.waivers[i].claimOn(result, versions); within {
			claims = append(claims, c)
		}
	}
	return claims
}
