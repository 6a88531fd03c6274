package spec

import (
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"rdmacheck/harness/event"
	"rdmacheck/harness/report"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// Check is one spec. It passes only if its body judges something and nothing
// fails: a body that asserts nothing, or panics, gives an error.
type Check struct {
	env         *Env
	requirement requirement.Requirement
	body        func(c *Check)
	result      verdict.Result
}

// Observe records a fact in the result.
func (c *Check) Observe(name string, value any) {
	if c.result.Observed == nil {
		c.result.Observed = verdict.Observed{}
	}
	c.result.Observed[name] = value
}

// Tabulate puts a value in this machine's column of one of the report's tables.
func (c *Check) Tabulate(table, row, value string, tone report.Tone) {
	c.env.emit(event.Event{Cell: &report.Cell{Table: table, Row: row, Value: value, Tone: tone}})
}

// Remedyf replaces the requirement's general remedy, should the check fail.
func (c *Check) Remedyf(format string, args ...any) {
	c.result.Remedy = fmt.Sprintf(format, args...)
}

// Passf records that the requirement holds, and says what was seen. The check goes on.
func (c *Check) Passf(format string, args ...any) {
	c.result.Status, c.result.Message = verdict.Pass, fmt.Sprintf(format, args...)
}

// Failf ends the check: the stack broke the requirement.
func (c *Check) Failf(format string, args ...any) {
	c.result.Status, c.result.Message = verdict.Fail, fmt.Sprintf(format, args...)
	ginkgo.Fail(c.result.Message, 1)
}

// NotApplicablef ends the check, and says what the machine or the stack lacks.
func (c *Check) NotApplicablef(format string, args ...any) {
	c.result.Status, c.result.Message = verdict.NotApplicable, fmt.Sprintf(format, args...)
	ginkgo.Skip(c.result.Message, 1)
}

// Errorf ends the check: rdmacheck could not find out.
func (c *Check) Errorf(format string, args ...any) {
	c.result.Status, c.result.Message = verdict.Error, fmt.Sprintf(format, args...)
	ginkgo.Fail(c.result.Message, 1)
}

// Expect starts an assertion about something that the stack did.
func (c *Check) Expect(actual any) Assertion { return Assertion{check: c, actual: actual} }

// Assertion applies Gomega matchers. Its message is what users read, so it says
// what went wrong in their terms.
type Assertion struct {
	check  *Check
	actual any
}

// To fails the check with the message unless the matcher matches.
func (a Assertion) To(matcher types.GomegaMatcher, format string, args ...any) {
	matched, err := matcher.Match(a.actual)
	if err != nil {
		a.check.Errorf("fault in rdmacheck's own spec: %v", err)
	}
	if !matched {
		a.check.Failf(format, args...)
	}
	a.check.result.Status = verdict.Pass
}

// NotTo fails the check with the message if the matcher matches.
func (a Assertion) NotTo(matcher types.GomegaMatcher, format string, args ...any) {
	a.To(gomega.Not(matcher), format, args...)
}

func (c *Check) cite(evidence string) {
	if !slices.Contains(c.result.Evidence, evidence) {
		c.result.Evidence = append(c.result.Evidence, evidence)
	}
}

// conclude squares what the body recorded with what Ginkgo saw become of it.
func (c *Check) conclude(outcome ginkgo.SpecReport) verdict.Result {
	result := c.result
	ended := result.Status != verdict.Pass && result.Message != ""
	switch {
	case outcome.Failure.ForwardedPanic != "":
		result.Status = verdict.Error
		result.Message = fmt.Sprintf("fault in rdmacheck's own spec at %s: %s", outcome.Failure.Location, outcome.Failure.ForwardedPanic)
	case !ended && outcome.Failure.Message != "":
		result.Status, result.Message = verdict.Error, outcome.Failure.Message
	case !ended && result.Status != verdict.Pass:
		result.Status, result.Message = verdict.Error, "the spec judged nothing"
	}
	switch {
	case result.Status != verdict.Fail:
		result.Remedy = ""
	case result.Remedy == "":
		result.Remedy = c.requirement.Remedy
	}
	return result
}
