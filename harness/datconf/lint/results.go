package lint

import (
	"strconv"
	"strings"

	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// MaxItemised is the number of lines up to which each entry has its own results
// for the requirements that it meets. A longer file has one for each requirement.
const MaxItemised = 2000

// tally records the checks that found no fault.
type tally struct {
	itemise bool
	results []verdict.Result
	counts  []*count
}

// count is what a long file keeps of one requirement.
type count struct {
	checked         *requirement.Requirement
	passed, skipped int
	reason          string // of the first that was skipped
}

func newTally(lines int) *tally {
	return &tally{itemise: lines <= MaxItemised}
}

func (t *tally) pass(checked *requirement.Requirement, name string, line int) {
	if t.itemise {
		t.results = append(t.results, newResult(checked, verdict.Subject{Name: name, Line: line}, verdict.Pass, ""))
		return
	}
	t.countOf(checked).passed++
}

func (t *tally) skip(checked *requirement.Requirement, name string, line int, reason string) {
	if t.itemise {
		t.results = append(t.results, newResult(checked, verdict.Subject{Name: name, Line: line}, verdict.NotApplicable, reason))
		return
	}
	count := t.countOf(checked)
	if count.skipped++; count.skipped == 1 {
		count.reason = reason
	}
}

func (t *tally) countOf(checked *requirement.Requirement) *count {
	for _, each := range t.counts {
		if each.checked == checked {
			return each
		}
	}
	t.counts = append(t.counts, &count{checked: checked})
	return t.counts[len(t.counts)-1]
}

func (c *count) result(file string) verdict.Result {
	result := newResult(c.checked, verdict.Subject{Name: file}, verdict.Pass, "holds for "+countEntries(c.passed))
	if c.passed == 0 {
		result.Status, result.Message = verdict.NotApplicable, c.reason
	}
	result.Observed = verdict.Observed{"passed": c.passed, "not_applicable": c.skipped}
	return result
}

func newResult(checked *requirement.Requirement, subject verdict.Subject, status verdict.Status, message string) verdict.Result {
	result := verdict.New(*checked, subject)
	result.Status, result.Message = status, message
	return result
}

// Results returns the findings and the checks that found nothing, for the file of
// the given name. The caller fills in the machine.
func (r *Report) Results(file string) []verdict.Result {
	results := make([]verdict.Result, 0, len(r.Findings)+len(r.unfaulted.results)+len(r.unfaulted.counts)+1)
	for i := range r.Findings {
		results = append(results, r.Findings[i].result())
	}
	results = append(results, r.unfaulted.results...)
	for _, count := range r.unfaulted.counts {
		results = append(results, count.result(file))
	}
	if len(results) == 0 {
		results = append(results, newResult(&Syntax, verdict.Subject{Name: file}, verdict.NotApplicable, "the file has no entries"))
	}
	for i := range results {
		results[i].File = file
	}
	return results
}

func (f *Finding) result() verdict.Result {
	subject := verdict.Subject{Name: f.Name, Line: f.Line, Column: f.Column}
	if f.Name == "" {
		subject.Name = "line " + strconv.Itoa(f.Line)
	}
	// The entry that stands for the file's line ends may have a flaw of its own too.
	if _, wholeFile := f.Observed["entries"]; wholeFile {
		subject.Case = "line ends"
	}
	message := f.Problem + ". " + f.Effect + "."
	if strings.TrimSpace(f.Corrected) != "" {
		message += " " + f.advice() + ": " + f.Corrected
	}
	result := newResult(f.Requirement, subject, verdict.Fail, message)
	result.Observed, result.Remedy = f.Observed, f.Requirement.Remedy
	return result
}

func (f *Finding) advice() string {
	if f.Repairable {
		return "Write"
	}
	return "For example"
}
