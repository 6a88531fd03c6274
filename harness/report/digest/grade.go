package digest

import (
	"strconv"
	"strings"

	"rdmacheck/harness/report/plain"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// Grade is a result's status and level together, ordered from worst to best.
type Grade int

// The grades.
const (
	Failed Grade = iota // a MUST
	UnexpectedPass
	Errored
	Warned // a SHOULD failed
	KnownFail
	Passed
	NotApplicable
)

// GradeOf grades a result.
func GradeOf(result *verdict.Result) Grade {
	switch result.Status {
	case verdict.Pass:
		return Passed
	case verdict.NotApplicable:
		return NotApplicable
	case verdict.KnownFail:
		return KnownFail
	case verdict.UnexpectedPass:
		return UnexpectedPass
	case verdict.Fail:
		if result.Level == requirement.Should {
			return Warned
		}
		return Failed
	default:
		return Errored
	}
}

// IsProblem reports whether someone should look at a result of this grade.
func (g Grade) IsProblem() bool { return g <= Warned }

// Counts is the number of results of each grade.
type Counts [NotApplicable + 1]int

// Add adds other to the counts.
func (c *Counts) Add(other Counts) {
	for grade, n := range other {
		c[grade] += n
	}
}

// Total is the number of results.
func (c *Counts) Total() int {
	total := 0
	for _, n := range c {
		total += n
	}
	return total
}

// Worst is the worst grade that has a result, or NotApplicable if none has.
func (c *Counts) Worst() Grade {
	for grade, n := range c {
		if n > 0 {
			return Grade(grade)
		}
	}
	return NotApplicable
}

// String gives the counts that are not zero: "2 failed, 40 passed".
func (c *Counts) String() string {
	var parts []string
	for grade, n := range c {
		if n > 0 {
			parts = append(parts, Grade(grade).Count(n))
		}
	}
	if parts == nil {
		return "no results"
	}
	return strings.Join(parts, ", ")
}

// Count gives "2 failed" or "1 warning".
func (g Grade) Count(n int) string {
	number := strconv.Itoa(n)
	return [...]string{
		Failed:         number + " failed",
		UnexpectedPass: number + " passed unexpectedly",
		Errored:        plain.Count(n, "error"),
		Warned:         plain.Count(n, "warning"),
		KnownFail:      plain.Count(n, "known failure"),
		Passed:         number + " passed",
		NotApplicable:  number + " not applicable",
	}[g]
}
