package run

import (
	"cmp"

	"rdmacheck/harness/hostlist"
	"rdmacheck/harness/report"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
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
				found = append(found, unmetOnNodes(pattern, machine, whole.Results)...)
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

// unmetOnNodes names the live nodes of a fleet on which nothing was judged under a pattern.
func unmetOnNodes(pattern string, fleet report.Machine, results []verdict.Result) []report.Unmet {
	if len(fleet.Nodes) == 0 {
		return nil
	}
	judged, reasons := map[string]bool{}, map[string]string{}
	for _, result := range results {
		if result.Machine == fleet.Name && (requirement.Globs{pattern}).Match(result.Requirement) {
			judged[result.Node] = judged[result.Node] || result.Status.Judged()
			reasons[result.Node] = cmp.Or(reasons[result.Node], result.Message)
		}
	}
	var lacking []string
	for _, node := range fleet.Nodes {
		if !judged[node.Name] {
			lacking = append(lacking, node.Name)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	reason := hostlist.Fold(lacking) + ": " + cmp.Or(reasons[lacking[0]], "no such requirement was run")
	return []report.Unmet{{Pattern: pattern, Machine: fleet.Name, Reason: reason}}
}
