package report

import (
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// ExitStatus is the exit status of a command.
type ExitStatus int

// The exit statuses.
const (
	ExitPassed   ExitStatus = 0 // something was checked, and no MUST failed without a waiver
	ExitFailed   ExitStatus = 1 // a MUST failed without a waiver, or a waived failure now passes
	ExitUsage    ExitStatus = 2 // bad usage or unreadable input
	ExitUntested ExitStatus = 3 // could not test
)

// ExitStatus is the verdict on the whole report.
func (r *Report) ExitStatus() ExitStatus {
	judged := false
	complete := !r.Interrupted && len(r.Unmet) == 0
	for i := range r.Results {
		result := &r.Results[i]
		failedMust := result.Status == verdict.Fail && result.Level == requirement.Must
		if failedMust || result.Status == verdict.UnexpectedPass {
			return ExitFailed
		}
		judged = judged || result.Status.Judged()
		complete = complete && result.Status != verdict.Error
	}
	if judged && complete {
		return ExitPassed
	}
	return ExitUntested
}
