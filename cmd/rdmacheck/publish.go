package main

import (
	"fmt"
	"io"

	"rdmacheck/harness/report"
	"rdmacheck/harness/verdict"
)

// publish prints the summary, writes the report if there is a folder for it,
// and returns the report's exit status as an error.
func publish(stdout io.Writer, whole *report.Report, evidence report.Evidence, dir string) error {
	counts := map[verdict.Status]int{}
	for _, result := range whole.Results {
		counts[result.Status]++
		if result.Status == verdict.Fail || result.Status == verdict.Error {
			fmt.Fprintln(stdout, result.Status, result.Requirement, result.Machine, result.Name, result.Case, result.Message)
		}
	}
	fmt.Fprintln(stdout, counts)
	if dir != "" {
		if err := report.Write(dir, whole, evidence); err != nil {
			return untested(err)
		}
	}
	return exitWith(whole.ExitStatus())
}
