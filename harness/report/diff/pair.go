package diff

import (
	"slices"
	"strings"

	"rdmacheck/harness/report"
	"rdmacheck/harness/verdict"
)

// pair is one check in both reports. A side is nil if that report lacks it.
type pair struct{ before, after *verdict.Result }

// identity is what stays the same about a check from run to run. A line number does not.
type identity struct {
	place                               report.Place
	requirement, subject, variant, file string
}

// placeOf leaves out the name of a fleet, which changes with its list of nodes.
func placeOf(place report.Place) report.Place {
	if place.Node != "" {
		place.Machine = ""
	}
	return place
}

func exactly(result *verdict.Result) identity {
	return identity{placeOf(report.PlaceOf(result)), result.Requirement, result.Name, result.Case, result.File}
}

// inAnyFile lets /opt/v1/etc/dat.conf stand for /opt/v2/etc/dat.conf.
func inAnyFile(result *verdict.Result) identity {
	id := exactly(result)
	if id.subject == id.file {
		id.subject = ""
	}
	if id.file != verdict.GeneratedFile {
		id.file = ""
	}
	return id
}

// inAnyRelease lets the subject "Open MPI 4.1" stand for "Open MPI 5.0".
func inAnyRelease(result *verdict.Result) identity {
	id := inAnyFile(result)
	isRelease := func(word string) bool { return word[0] >= '0' && word[0] <= '9' && strings.Contains(word, ".") }
	if result.File == "" {
		id.subject = strings.Join(slices.DeleteFunc(strings.Fields(id.subject), isRelease), " ")
	}
	return id
}

// pairUp matches results of one identity in the order in which they come.
func pairUp(before, after []verdict.Result) []pair {
	pairs := make([]pair, len(after))
	for i := range after {
		pairs[i].after = &after[i]
	}
	unmatched := make([]*verdict.Result, len(before))
	for i := range before {
		unmatched[i] = &before[i]
	}
	for _, identify := range []func(*verdict.Result) identity{exactly, inAnyFile, inAnyRelease} {
		unmatched = match(pairs, unmatched, identify)
	}
	for _, result := range unmatched {
		pairs = append(pairs, pair{before: result})
	}
	return pairs
}

// match gives earlier results to the pairs that lack one, and returns the rest.
// It works place by place, so that its tables stay small however large the fleet.
func match(pairs []pair, earlier []*verdict.Result, identify func(*verdict.Result) identity) []*verdict.Result {
	open := map[report.Place][]*pair{}
	for i := range pairs {
		if p := &pairs[i]; p.before == nil {
			place := placeOf(report.PlaceOf(p.after))
			open[place] = append(open[place], p)
		}
	}
	var places []report.Place
	offered := map[report.Place][]*verdict.Result{}
	for _, result := range earlier {
		place := placeOf(report.PlaceOf(result))
		if offered[place] == nil {
			places = append(places, place)
		}
		offered[place] = append(offered[place], result)
	}

	var rest []*verdict.Result
	for _, place := range places {
		waiting := make(map[identity][]*pair, len(open[place]))
		for _, p := range open[place] {
			id := identify(p.after)
			waiting[id] = append(waiting[id], p)
		}
		for _, result := range offered[place] {
			id := identify(result)
			if queue := waiting[id]; len(queue) > 0 {
				queue[0].before, waiting[id] = result, queue[1:]
			} else {
				rest = append(rest, result)
			}
		}
	}
	return rest
}
