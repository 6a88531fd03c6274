package dat_test

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
)

// expectResult checks every result of a requirement on a subject, of which there must be some.
func expectResult(t *testing.T, run testkit.Finished, requirement, subject string, status verdict.Status, inMessage string) {
	t.Helper()
	g := NewWithT(t)
	results := run.Results(requirement, subject)
	g.Expect(results).NotTo(BeEmpty(), "no result for %s on %s", requirement, subject)
	for _, result := range results {
		g.Expect(result.Status).To(Equal(status), describe(result))
		g.Expect(result.Message).To(ContainSubstring(inMessage), describe(result))
	}
}

// without describes the results that have none of the statuses.
func without(run testkit.Finished, statuses ...verdict.Status) (others []string) {
	for _, result := range run.Report.Results {
		if !slices.Contains(statuses, result.Status) {
			others = append(others, describe(result))
		}
	}
	return others
}

func describe(result verdict.Result) string {
	return fmt.Sprintf("%s %s on %s, %s: %s", result.Status, result.Requirement, result.Name, result.Machine, result.Message)
}

func versionTable(run testkit.Finished) (cells []string) {
	for _, cell := range run.Report.Cells {
		cells = append(cells, cell.Row+": "+cell.Value)
	}
	return cells
}

// runWaived runs the suite on Debian's packages, whose every fault must have a waiver.
func runWaived(t *testing.T, machines ...string) testkit.Finished {
	t.Helper()
	flags := []string{"--suite", "dat", "--waivers", "builtin:debian-12"}
	for _, name := range machines {
		flags = append(flags, "--on", name)
	}
	run := testkit.Run(t, flags...)

	g := NewWithT(t)
	g.Expect(without(run, verdict.Pass, verdict.KnownFail, verdict.NotApplicable)).To(BeEmpty())
	g.Expect(run.Status).To(BeZero())
	g.Expect(run.Stderr).To(BeEmpty())
	return run
}
