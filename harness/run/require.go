package run

import (
	"rdmacheck/harness/report"
	"rdmacheck/harness/requirement"
)

// unmet lists the patterns under which nothing was judged on some machine. One
// judged subject is enough, since a stock dat.conf always has entries for absent hardware.
func unmet(patterns requirement.Globs, whole *report.Report) []report.Unmet {
	var found []report.Unmet
	for _, pattern := range patterns {
		judged := map[string]bool{}
		reasons := map[string]string{}
		for _, result := range whole.Results {
			if !(requirement.Globs{pattern}).Match(result.Requirement) {
				continue
			}
			judged[result.Machine] = judged[result.Machine] || result.Status.Judged()
			if reasons[result.Machine] == "" {
				reasons[result.Machine] = result.Message
			}
		}
		for _, machine := range whole.Machines {
			if judged[machine.Name] {
				continue
			}
			reason, ran := reasons[machine.Name]
			if !ran {
				reason = "no such requirement was run"
			}
			found = append(found, report.Unmet{Pattern: pattern, Machine: machine.Name, Reason: reason})
		}
	}
	return found
}
