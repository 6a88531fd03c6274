package waiver

import (
	"fmt"
	"slices"
	"strings"

	"rdmacheck/harness/report"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// Apply makes each failure that a waiver covers a known-fail. Where a waiver
// expects a failure and everything within it passes, it makes those passes
// unexpected. It never changes an error.
func Apply(r *report.Report, waivers []Waiver) {
	if len(waivers) == 0 {
		return
	}
	books := ledger{
		interrupted: r.Interrupted,
		tallies:     map[claim]*tally{},
		ran:         map[string]bool{},
		judged:      map[string]bool{},
		used:        map[*Waiver]bool{},
	}
	lookup, versions := newIndex(waivers), r.VersionsByPlace()
	for i := range r.Results {
		result := &r.Results[i]
		claims := lookup.claimsOn(result, versions.At(report.PlaceOf(result)))
		books.record(result, claims)
		if result.Status == verdict.Fail {
			waive(result, claims)
		}
	}
	for _, c := range books.claims {
		if books.isMended(c) {
			books.used[c.waiver] = true
			for _, result := range books.tallies[c].passes {
				markUnexpected(result, c.waiver)
			}
		}
	}
	for i := range waivers {
		if books.isIdle(&waivers[i]) {
			r.UnusedWaivers = append(r.UnusedWaivers, waivers[i].Source)
		}
	}
}

func waive(result *verdict.Result, claims []claim) {
	for _, c := range claims {
		if c.waiver.brokenPin(result.Observed) == "" {
			result.Status, result.Waiver = verdict.KnownFail, c.waiver.note()
			return
		}
	}
	if len(claims) > 0 {
		nearest := claims[0].waiver
		result.Message = fmt.Sprintf("%s. The waiver at %s does not cover this: %s.",
			strings.TrimSuffix(result.Message, "."), nearest.Source, nearest.brokenPin(result.Observed))
	}
}

func markUnexpected(result *verdict.Result, w *Waiver) {
	if result.Status != verdict.Pass {
		return
	}
	result.Status, result.Waiver = verdict.UnexpectedPass, w.note()
	result.Message = fmt.Sprintf("passes, but the waiver at %s expects a failure.", w.Source)
	result.Remedy = "If the fault has been mended, remove the waiver. If it was never here, narrow the waiver by machine, subject or versions."
}

func (w *Waiver) note() *verdict.Waiver {
	return &verdict.Waiver{Reason: w.Reason, Bug: w.Bug, Source: w.Source}
}

// ledger gathers what a whole report says about each claim.
type ledger struct {
	claims  []claim
	tallies map[claim]*tally
	used    map[*Waiver]bool

	ran, judged map[string]bool // by requirement
	unfinished  []report.Place
	interrupted bool
}

type tally struct {
	passes []*verdict.Result
	// standing means that something within the claim failed, or may have.
	standing bool
}

func (l *ledger) record(result *verdict.Result, claims []claim) {
	if result.Requirement == requirement.MachineAvailable.ID {
		l.unfinished = append(l.unfinished, report.PlaceOf(result))
	}
	l.ran[result.Requirement] = true
	if result.Status.Judged() {
		l.judged[result.Requirement] = true
	}
	for _, c := range claims {
		if l.tallies[c] == nil {
			l.claims, l.tallies[c] = append(l.claims, c), &tally{}
		}
		switch result.Status {
		case verdict.Pass:
			l.tallies[c].passes = append(l.tallies[c].passes, result)
		case verdict.Fail, verdict.KnownFail, verdict.Error:
			l.tallies[c].standing, l.used[c.waiver] = true, true
		case verdict.NotApplicable, verdict.UnexpectedPass:
		}
	}
}

// isMended reports whether the failure that a claim expects is gone, rather
// than out of sight in a part of the run that did not happen.
func (l *ledger) isMended(c claim) bool {
	if t := l.tallies[c]; t.standing || len(t.passes) == 0 || c.waiver.knownOnlyBySymptom() {
		return false
	}
	for id := range c.waiver.ids {
		if c.requirement.Match(id) && !l.ran[id] {
			return false
		}
	}
	return !l.interrupted && !slices.ContainsFunc(l.unfinished, c.reaches)
}

// isIdle reports whether a waiver did nothing though its requirement was checked, as with a misspelt subject.
func (l *ledger) isIdle(w *Waiver) bool {
	for id := range w.ids {
		if l.judged[id] {
			return !w.Shared && !l.used[w]
		}
	}
	return false
}
