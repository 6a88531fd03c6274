// Package diff says how a report differs from an earlier one, and whether it is worse.
//
// It looks through waivers: a failure is a failure whether or not someone has accepted it.
package diff

import (
	"cmp"
	"slices"

	"rdmacheck/harness/report"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// Format is the version of the JSON that this release writes.
const Format = 1

// Diff is the comparison of two reports.
type Diff struct {
	Format int  `json:"format"`
	Worse  bool `json:"worse"`
	// Incomplete, if not empty, says why "no worse" could not be established.
	Incomplete string `json:"incomplete,omitempty"`
	// Compared counts the results that both reports judged.
	Compared int             `json:"compared"`
	Changes  []Change        `json:"changes"`
	Versions []VersionChange `json:"versions"`
}

// Kind is what happened to a result.
type Kind string

// The kinds of change.
const (
	NewFailure     Kind = "new-failure"
	NoLongerTested Kind = "no-longer-tested"
	Changed        Kind = "changed" // the same verdict, with other observed values
	Mended         Kind = "mended"
	NewlyTested    Kind = "newly-tested"
)

var kinds = []Kind{NewFailure, NoLongerTested, Changed, Mended, NewlyTested}

// Change is one result that differs. Old or New is nil if that report lacks it.
type Change struct {
	Kind     Kind            `json:"kind"`
	Worse    bool            `json:"worse"`
	Observed []ValueChange   `json:"observed,omitempty"`
	Old      *verdict.Result `json:"old,omitempty"`
	New      *verdict.Result `json:"new,omitempty"`
}

// latest is the result that names the change.
func (c *Change) latest() *verdict.Result { return cmp.Or(c.New, c.Old) }

// Compare compares a report with an earlier one.
func Compare(earlier, later *report.Report) *Diff {
	d := &Diff{Format: Format, Changes: []Change{}, Versions: compareVersions(earlier, later)}
	newErrors := false
	for _, pair := range pairUp(earlier.Results, later.Results) {
		before, after := standingOf(pair.before), standingOf(pair.after)
		if before != untested && after != untested {
			d.Compared++
		}
		newErrors = newErrors || (isError(pair.after) && !isError(pair.before))
		if change, differs := classify(pair, before, after); differs {
			d.Changes = append(d.Changes, change)
			d.Worse = d.Worse || change.Worse
		}
	}
	slices.SortStableFunc(d.Changes, func(a, b Change) int { return rank(a) - rank(b) })

	switch {
	case later.Interrupted:
		d.Incomplete = "the new run was interrupted"
	case newErrors:
		d.Incomplete = "the new run has errors that the old one had not"
	case d.Compared == 0:
		d.Incomplete = "the reports have no judged result in common"
	}
	return d
}

// ExitStatus is 1 if the later report is worse, and 3 if that cannot be told.
func (d *Diff) ExitStatus() report.ExitStatus {
	switch {
	case d.Worse:
		return report.ExitFailed
	case d.Incomplete != "":
		return report.ExitUntested
	default:
		return report.ExitPassed
	}
}

// rank orders changes by kind, and within a kind puts the worse first.
func rank(c Change) int {
	position := 2 * slices.Index(kinds, c.Kind)
	if !c.Worse {
		position++
	}
	return position
}

type standing int

const (
	untested standing = iota
	passing
	failing
)

func standingOf(result *verdict.Result) standing {
	switch {
	case result == nil || !result.Status.Judged():
		return untested
	case result.Status == verdict.Pass || result.Status == verdict.UnexpectedPass:
		return passing
	default:
		return failing
	}
}

func isError(result *verdict.Result) bool { return result != nil && result.Status == verdict.Error }

func classify(p pair, before, after standing) (change Change, differs bool) {
	change = Change{Old: p.before, New: p.after}
	if before != untested && after != untested {
		change.Observed = compareObserved(p.before.Observed, p.after.Observed)
	}
	shrank := slices.ContainsFunc(change.Observed, func(v ValueChange) bool { return v.Shrank })
	switch {
	case after == untested:
		change.Kind, change.Worse = NoLongerTested, before == passing
		return change, before != untested || (isError(p.after) && !isError(p.before))
	case after == failing && before != failing:
		// A check that is new and fails under a waiver is no step back.
		accepted := before == untested && p.after.Status == verdict.KnownFail
		change.Kind, change.Worse = NewFailure, p.after.Level == requirement.Must && !accepted
	case before == untested:
		change.Kind = NewlyTested
	case before == failing && after == passing:
		change.Kind = Mended
	default:
		change.Kind, change.Worse = Changed, shrank
		return change, len(change.Observed) > 0
	}
	return change, true
}
