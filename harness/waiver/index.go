package waiver

import (
	"maps"
	"slices"

	"rdmacheck/harness/verdict"
)

// index finds the few waivers that could concern a result. It files each under
// its nodes if it names them, or else its subjects, or else its requirement alone.
type index struct {
	waivers []Waiver
	shelves map[shelf][]int
}

type shelf struct {
	requirement string
	by          filing
	name        string
}

type filing int

const (
	byRequirement filing = iota
	bySubject
	byNode
)

func newIndex(waivers []Waiver) index {
	x := index{waivers: waivers, shelves: map[shelf][]int{}}
	for i := range waivers {
		by, names := waivers[i].filing()
		for _, id := range waivers[i].ids {
			for _, name := range names {
				at := shelf{id, by, name}
				x.shelves[at] = append(x.shelves[at], i)
			}
		}
	}
	return x
}

func (w *Waiver) filing() (filing, []string) {
	if len(w.Node.names) > 0 && len(w.Node.globs) == 0 {
		return byNode, slices.Collect(maps.Keys(w.Node.names))
	}
	if subjects, finite := w.Subject.literals(); finite {
		return bySubject, subjects
	}
	return byRequirement, []string{""}
}

// claimsOn lists the claims within which a result lies, in the order of the files.
func (x index) claimsOn(result *verdict.Result, versions map[string]string) []claim {
	candidates := slices.Concat(
		x.shelves[shelf{result.Requirement, byRequirement, ""}],
		x.shelves[shelf{result.Requirement, bySubject, result.Name}],
		x.shelves[shelf{result.Requirement, byNode, result.Node}],
	)
	slices.Sort(candidates)
	var claims []claim
	for _, i := range candidates {
		if c, within := x.waivers[i].claimOn(result, versions); within {
			claims = append(claims, c)
		}
	}
	return claims
}
